#include "trampolines/handlers.h"

#include "base/hash.h"
#include "rtld/blocks/caller.h"
#include "trampolines/memo.h"

#define MOST_FRAMES 256

/* The frames from a crossing's caller to an older function, as a hash of their calls. */
struct chain {
    struct caller oldest;
    uint64_t hash;
    int length;
};

static struct chain start_chain(struct trusted_frame *crossing, uintptr_t type)
{
    return (struct chain){caller_of(crossing), hash_bytes(HASH_START, &type, sizeof type), 0};
}

static bool lengthen(struct chain *chain)
{
    struct caller *caller = &chain->oldest;
    if (chain->length++ && (chain->length > MOST_FRAMES ||
                            !caller_step_by_rule(caller, unwind_rule_for(caller->at.pc))))
        return false;
    while (caller->at.pc == trampolines.landing && frame_is_call(context_current(), caller->entry))
        *caller = caller_of(caller->entry);
    chain->hash = hash_bytes(chain->hash, &caller->at.pc, sizeof caller->at.pc);
    return true;
}

static uint64_t *slot_of(const struct chain *chain)
{
    return &memo_handlers[hash_slot(chain->hash, HANDLER_BITS)];
}

void handlers_note(struct trusted_frame *crossing, uintptr_t type, uintptr_t handler_sp)
{
    for (struct chain chain = start_chain(crossing, type); lengthen(&chain);) {
        if (chain.oldest.at.sp == handler_sp) {
            __atomic_store_n(slot_of(&chain), chain.hash, __ATOMIC_RELAXED);
            return;
        }
    }
}

bool handlers_are_known(struct trusted_frame *crossing, uintptr_t type)
{
    for (struct chain chain = start_chain(crossing, type); lengthen(&chain);)
        if (__atomic_load_n(slot_of(&chain), __ATOMIC_RELAXED) == chain.hash)
            return true;
    return false;
}
