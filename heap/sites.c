#include "heap/sites.h"

#include "base/hash.h"
#include "base/text.h"
#include "heap/block.h"
#include "heap/describe.h"
#include "rtld/shortage.h"
#include "trampolines/context.h"

#define CHAIN_BITS 12
#define COMPARTMENT_SHIFT 48

static struct entry {
    uint64_t key;
    uint32_t next;
} * entries;
static uint32_t chains[1U << CHAIN_BITS];
static uint32_t last_number;
static bool is_looked_through[MOST_COMPARTMENTS];

void sites_start(void)
{
    entries = sys_allocate(sizeof *entries << SITE_BITS);
    if (!entries)
        refuse("--heap: %s", shortage_cause());
}

void sites_look_through(const struct object *object)
{
    const struct compartment *compartment = object_compartment(object, 0);
    is_looked_through[compartment->word.id] = !compartment->is_group;
}

static uint64_t key_of_caller(void)
{
    const struct context *context = context_current();
    struct trusted_frame *frame = context->top;
    if (frame <= context->bottom)
        return (uint64_t)context->current.id << COMPARTMENT_SHIFT;
    if (is_looked_through[frame->caller.id] && frame_before(frame) > context->bottom)
        frame = frame_before(frame);
    return (uint64_t)frame->caller.id << COMPARTMENT_SHIFT | frame->saved.return_address;
}

/* Two threads may add the same site, which only wastes a number. */
static __attribute__((noinline)) uint32_t add(uint32_t *chain, uint64_t key)
{
    if (last_number >> SITE_BITS)
        return 0;
    uint32_t number = __atomic_add_fetch(&last_number, 1, __ATOMIC_RELAXED);
    if (number >> SITE_BITS)
        return 0;
    do
        entries[number] = (struct entry){key, __atomic_load_n(chain, __ATOMIC_ACQUIRE)};
    while (!__sync_bool_compare_and_swap(chain, entries[number].next, number));
    return number;
}

uint32_t site_of_caller(void)
{
    uint64_t key = key_of_caller();
    uint32_t *chain = &chains[hash_slot(key, CHAIN_BITS)];
    uint32_t number = __atomic_load_n(chain, __ATOMIC_ACQUIRE);
    while (number && entries[number].key != key)
        number = entries[number].next;
    return number ? number : add(chain, key);
}

struct site site_numbered(uint32_t number)
{
    uint64_t key = entries[number].key;
    return (struct site){key & POINTER_MASK,
                         number ? &compartments[key >> COMPARTMENT_SHIFT] : NULL};
}

void sites_describe(struct debug_heap *heap)
{
    heap->sites = (uintptr_t)entries;
    heap->sites_size = sizeof *entries << SITE_BITS;
    heap->site_bytes = sizeof *entries;
    heap->site_id_shift = COMPARTMENT_SHIFT;
    heap->site_key = (struct debug_field)DEBUG_FIELD(struct entry, key);
}
