#include "rtld/heap/uncrossed.h"

#include "rtld/core/stats.h"
#include "rtld/heap/slots.h"

static struct way_on {
    uintptr_t stub, plain;
} to_malloc, to_free;

static struct attempt go_on(const struct way_on *way)
{
    bool must_cross = gate_open_to((const uint8_t *)way->stub) &&
                      compartment_of(context_current()->current) != libc_compartment();
    return (struct attempt){must_cross ? way->stub + GATE_SAVE : way->plain, false};
}

/* After a jump that no hook has seen, only a crossing finds out who is running. */
static uint32_t site_for(uintptr_t sp, uintptr_t fp)
{
    struct context *context = context_current();
    return stack_holds(context_stack(context, context->current), sp) ? site_known_for(sp, fp) : 0;
}

static __attribute__((used)) struct attempt try_malloc(uintptr_t size, uintptr_t unused,
                                                       uintptr_t sp, uintptr_t fp)
{
    (void)unused;
    uint32_t site = size < LARGEST_SLAB_SLOT ? site_for(sp, fp) : 0;
    if (!site)
        return go_on(&to_malloc);
    const struct thread *thread = thread_self();
    const struct pool *pool = &pools[slab_pool_index(size)];
    void *block = slot_claim_in(thread, pool, &thread->heap->ranges[0][pool - pools],
                                record_of_live(size, site));
    return block ? (struct attempt){(uintptr_t)block, true} : go_on(&to_malloc);
}

static __attribute__((used)) struct attempt try_free(uintptr_t pointer, uintptr_t unused,
                                                     uintptr_t sp, uintptr_t fp)
{
    (void)unused;
    size_t index = ((pointer - space_start) >> ZONE_BITS) - 1;
    if (index >= SLAB_POOL_COUNT)
        return pointer ? go_on(&to_free) : (struct attempt){0, true};
    struct pool *pool = &pools[index];
    const struct thread *thread = thread_self();
    size_t slot = pool_slot(pool, pointer);
    if (slot >= pool->used || pointer != pool_address(pool, slot) ||
        thread->heap->freed_bytes + pool->slot_size >= FREED_BATCH_BYTES)
        return go_on(&to_free);
    union record *record = pool_record(pool, slot);
    union record seen = {.all = __atomic_load_n(&record->all, __ATOMIC_RELAXED)};
    uint32_t site = site_for(sp, fp);
    const struct block block = {pointer, seen.extent, pool->slot_size, record, seen, pool};
    if (!site || seen.state != BLOCK_LIVE || !canary_is_whole(&block) ||
        !slot_release(thread, &block, site, BLOCK_FREED))
        return go_on(&to_free);
    thread->heap->freed_bytes += pool->slot_size;
    return (struct attempt){0, true};
}

ARCH_ATTEMPTING_FUNCTION(uncrossed_malloc, try_malloc, arch_jump_to_result)
ARCH_ATTEMPTING_FUNCTION(uncrossed_free, try_free, arch_jump_to_result)

uintptr_t uncrossed_body(const struct object *libc, enum known_function known, uintptr_t plain)
{
    if (session->heap != HEAP_QUARANTINE || stats_are_on ||
        (known != KNOWN_MALLOC && known != KNOWN_FREE))
        return plain;
    /* Another namespace's C library may be unloaded, so calls cross by the first one's gate. */
    struct way_on *way = known == KNOWN_MALLOC ? &to_malloc : &to_free;
    if (!way->stub)
        *way = (struct way_on){object_stub_of(libc, object_known(libc, known)), plain};
    return (uintptr_t)(known == KNOWN_MALLOC ? uncrossed_malloc : uncrossed_free);
}
