#include "rtld/blocks/backtraces.h"

#include "rtld/blocks/sites.h"
#include "rtld/core/lock.h"
#include "rtld/core/set_aside.h"
#include "rtld/core/unwind.h"

#define MOST_CALLS 16
#define MOST_BACKTRACES (1U << 17)
#define CHAIN_BITS 14
#define HASH_MULTIPLIER 0x9e3779b97f4a7c15ULL

static struct backtrace {
    uint64_t hash;     /* Of the calls. */
    uint32_t original; /* Calls can be forged, so the site, which has rights, is compared too. */
    uint32_t next, site, count;
    uintptr_t calls[MOST_CALLS];
} * backtraces;
static struct growing_table table;
static uint32_t chains[1U << CHAIN_BITS], last_backtrace;

/* Adds the calls from a crossing back to the one before it. It reads only the stack between. */
static inline size_t add_calls(uintptr_t *calls, size_t count, uint64_t *hash,
                               struct context *context, struct trusted_frame *frame)
{
    const struct stack *stack = context_stack(context, frame->caller);
    struct unwinding at = unwind_caller_of(frame);
    uintptr_t last = frame_before(frame)->callee_sp;
    last = stack_holds(stack, frame->caller_sp) && stack_holds(stack, last) ? last : 0;
    while (count < MOST_CALLS && !runtime_holds(at.pc)) {
        calls[count++] = at.pc;
        *hash = ((*hash << 23 | *hash >> 41) ^ at.pc) * HASH_MULTIPLIER;
        if (!unwind_by_rule(&at, unwind_rule_for(at.pc), last))
            break;
    }
    return count;
}

/* Two threads may add the same backtrace, which only wastes a number. */
static __attribute__((noinline)) uint32_t add_backtrace(struct backtrace *backtrace,
                                                        uint32_t *chain)
{
    uint32_t site = backtrace->original;
    if (last_backtrace == MOST_BACKTRACES)
        return site;
    uint64_t mask = runtime_lock();
    bool has_room = last_backtrace < MOST_BACKTRACES &&
                    table_grow(&table, (last_backtrace + 2) * sizeof *backtrace);
    uint32_t number = has_room ? ++last_backtrace : 0;
    backtraces = (struct backtrace *)table.start;
    runtime_unlock(mask);
    backtrace->site = number ? site_copy(site) : 0;
    if (!backtrace->site)
        return site;
    do {
        backtrace->next = __atomic_load_n(chain, __ATOMIC_ACQUIRE);
        backtraces[number] = *backtrace;
    } while (!__sync_bool_compare_and_swap(chain, backtrace->next, number));
    return backtrace->site;
}

uint32_t backtraces_record(uint32_t site)
{
    struct backtrace backtrace;
    size_t count = 0;
    uint64_t hash = 0;
    struct context *context = context_current();
    for (struct trusted_frame *frame = context->top;
         count < MOST_CALLS && frame_is_call(context, frame); frame--)
        count = add_calls(backtrace.calls, count, &hash, context, frame);
    uint32_t *chain = &chains[hash_slot(hash, CHAIN_BITS)];
    for (uint32_t at = __atomic_load_n(chain, __ATOMIC_ACQUIRE); at; at = backtraces[at].next)
        if (backtraces[at].hash == hash && backtraces[at].original == site)
            return backtraces[at].site;
    backtrace.hash = hash;
    backtrace.original = site;
    backtrace.count = (uint32_t)count;
    return site && count ? add_backtrace(&backtrace, chain) : site;
}

size_t backtraces_find(uint32_t site, const uintptr_t **calls)
{
    for (uint32_t number = 1; site && number <= last_backtrace; number++)
        if (backtraces[number].site == site) {
            *calls = backtraces[number].calls;
            return backtraces[number].count;
        }
    return 0;
}
