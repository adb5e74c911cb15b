#include "rtld/blocks/sites.h"

#include "rtld/blocks/block.h"
#include "rtld/core/context.h"
#include "rtld/core/lock.h"
#include "rtld/core/shortage.h"

#define UNOWNED_VARIANT INT32_MAX

struct site_entry *site_entries;
struct growing_table site_table;
uint32_t site_chains[1U << SITE_CHAIN_BITS];
static uint32_t last_number;
static bool is_looked_through[MOST_COMPARTMENTS];

void sites_start(void)
{
    site_entries = table_grow(&site_table, sizeof *site_entries);
    if (!site_entries)
        refuse("--heap: %s", shortage_cause());
}

void sites_look_through(const struct object *object)
{
    const struct compartment *compartment = object_compartment(object, 0);
    is_looked_through[compartment->word.id] = !compartment->is_group;
}

bool sites_are_full(void)
{
    return last_number >> SITE_BITS;
}

static bool make_room(uint32_t number)
{
    size_t size = (number + 1) * sizeof *site_entries;
    if (size <= __atomic_load_n(&site_table.size, __ATOMIC_ACQUIRE))
        return true;
    uint64_t mask = runtime_lock();
    bool has_room = table_grow(&site_table, size);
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

static struct plan_saves find_wrapper(uintptr_t site)
{
    const struct object *object = object_at(site);
    const uint32_t *call = object ? object_row(object, PLAN_WRAPPER_CALLS, uint32_t, site) : NULL;
    const struct plan_saves *row = call && object->base + *call == site
                                       ? object_row(object, PLAN_SAVES, struct plan_saves, site - 1)
                                       : NULL;
    return row ? *row : (struct plan_saves){.kind = PLAN_FRAME_UNKNOWN};
}

/* Two threads may add the same site, which only wastes a number. */
__attribute__((noinline)) uint32_t site_add(uint64_t key, uint32_t variant, uint32_t region)
{
    uint32_t *chain = &site_chains[hash_slot(key, SITE_CHAIN_BITS)];
    uint32_t number = take_number();
    if (!number)
        return 0;
    do
        site_entries[number] =
            (struct site_entry){key,   __atomic_load_n(chain, __ATOMIC_ACQUIRE), variant, region,
                                false, find_wrapper(key & POINTER_MASK)};
    while (!__sync_bool_compare_and_swap(chain, site_entries[number].next, number));
    return number;
}

/* 0 if it cannot be told from outside the runtime. */
static inline __attribute__((always_inline)) uint64_t key_of(struct caller caller, bool is_inside)
{
    if (is_looked_through[caller.word.id] && caller.entry > context_current()->bottom)
        caller = caller_of(caller.entry);
    uint64_t key = site_key(caller.word.id, 0);
    return caller_leave_passing(&caller, is_inside) ? key | site_key(0, caller.at.pc) : 0;
}

uint32_t site_of_caller(void)
{
    const struct context *context = context_current();
    uint64_t key = context->top > context->bottom ? key_of(caller_of(context->top), true)
                                                  : site_key(context->current.id, 0);
    return site_find(key, UNOWNED_VARIANT) ?: site_add(key, UNOWNED_VARIANT, 0);
}

uint32_t site_known_for(uintptr_t sp, uintptr_t fp)
{
    struct caller caller = caller_at(sp, fp);
    bool is_libc = compartment_of(caller.word) == libc_compartment();
    if ((is_libc || is_looked_through[caller.word.id]) && !rights_cover_frames())
        return 0;
    if (is_libc && caller.entry > context_current()->bottom)
        caller = caller_of(caller.entry);
    uint64_t key = key_of(caller, false);
    return key ? site_find(key, UNOWNED_VARIANT) : 0;
}

uint32_t site_copy(uint32_t original)
{
    uint32_t number = take_number();
    if (number)
        site_entries[number] = site_entries[original];
    return number;
}

struct site site_numbered(uint32_t number)
{
    uint64_t key = site_entries[number].key;
    return (struct site){key & POINTER_MASK,
                         number ? &compartments[key >> SITE_COMPARTMENT_SHIFT] : NULL};
}

void sites_describe(struct debug_heap *heap)
{
    heap->sites = (uintptr_t)site_entries;
    heap->sites_size = sizeof *site_entries << SITE_BITS;
    heap->site_bytes = sizeof *site_entries;
    heap->site_id_shift = SITE_COMPARTMENT_SHIFT;
    heap->site_key = (struct debug_field)DEBUG_FIELD(struct site_entry, key);
}
