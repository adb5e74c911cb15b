#include "rtld/blocks/sites.h"

#include "rtld/blocks/block.h"
#include "rtld/core/context.h"
#include "rtld/core/lock.h"
#include "rtld/core/narrowing.h"
#include "rtld/core/set_aside.h"
#include "rtld/core/shortage.h"

#define CHAIN_BITS 12
#define COMPARTMENT_SHIFT 48
#define UNOWNED_VARIANT INT32_MAX

static struct entry {
    uint64_t key;
    uint32_t next;
    uint32_t variant, region;
    const struct plan_saves *wrapper;
} * entries;
static struct growing_table table;
static uint32_t chains[1U << CHAIN_BITS];
static uint32_t last_number;
static bool is_looked_through[MOST_COMPARTMENTS];

void sites_start(void)
{
    entries = table_grow(&table, sizeof *entries);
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

bool sites_are_full(void)
{
    return last_number >> SITE_BITS;
}

static bool make_room(uint32_t number)
{
    size_t size = (number + 1) * sizeof *entries;
    if (size <= __atomic_load_n(&table.size, __ATOMIC_ACQUIRE))
        return true;
    uint64_t mask = runtime_lock();
    bool has_room = table_grow(&table, size);
    runtime_unlock(mask);
    return has_room;
}

static uint32_t take_number(void)
{
    if (sites_are_full())
        return 0;
    uint32_t number = __atomic_add_fetch(&last_number, 1, __ATOMIC_RELAXED);
    return number >> SITE_BITS || !make_room(number) ? 0 : number;
}

static const struct plan_saves *find_wrapper(uintptr_t site)
{
    const struct object *object = object_at(site);
    return object && object_wraps_at(object, site)
               ? object_row(object, PLAN_SAVES, struct plan_saves, site - 1)
               : NULL;
}

/* Two threads may add the same site, which only wastes a number. */
static __attribute__((noinline)) uint32_t add(uint64_t key, uint32_t variant, uint32_t region)
{
    uint32_t *chain = &chains[hash_slot(key, CHAIN_BITS)];
    uint32_t number = take_number();
    if (!number)
        return 0;
    do
        entries[number] = (struct entry){key, __atomic_load_n(chain, __ATOMIC_ACQUIRE), variant,
                                         region, find_wrapper(key & POINTER_MASK)};
    while (!__sync_bool_compare_and_swap(chain, entries[number].next, number));
    return number;
}

static inline uint32_t find(uint64_t key, uint32_t variant)
{
    uint32_t number = __atomic_load_n(&chains[hash_slot(key, CHAIN_BITS)], __ATOMIC_ACQUIRE);
    while (number && (entries[number].key != key || entries[number].variant != variant))
        number = entries[number].next;
    return number;
}

uint32_t site_of_caller(void)
{
    uint64_t key = key_of_caller();
    uint32_t number = find(key, UNOWNED_VARIANT);
    return number ? number : add(key, UNOWNED_VARIANT, 0);
}

static uint64_t key_of(struct site site)
{
    return (uint64_t)site.compartment->word.id << COMPARTMENT_SHIFT |
           (site.return_address & POINTER_MASK);
}

uint32_t site_find(struct site site, uint32_t variant)
{
    return find(key_of(site), variant);
}

uint32_t site_add(struct site site, uint32_t variant, uint32_t region)
{
    return add(key_of(site), variant, region);
}

uint32_t site_copy(uint32_t original)
{
    uint32_t number = take_number();
    if (number)
        entries[number] = entries[original];
    return number;
}

bool sites_are_alike(uint32_t one, uint32_t other)
{
    return entries[one].key == entries[other].key && entries[one].region == entries[other].region;
}

const struct plan_saves *site_wrapper(uint32_t number)
{
    return entries[number].wrapper;
}

uint32_t site_region(uint32_t number)
{
    return entries[number].region;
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
