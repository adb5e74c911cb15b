#include "rtld/heap/in_caller.h"

#include "rtld/heap/slots.h"

#define FLATTENED __attribute__((flatten))

static const struct attempt declined = {0, false};

static struct attempt done_unless_null(void *block)
{
    return (struct attempt){(uintptr_t)block, block != NULL};
}

static void *allocate(size_t size, uint32_t site)
{
    const struct thread *thread = thread_self();
    uint32_t region = site_region(site);
    return chunks_are_open(region)
               ? open_slot_allocate(thread, slab_pool_index(size), size, site, region)
               : NULL;
}

FLATTENED struct attempt in_caller_malloc(uintptr_t size, uintptr_t unused, uintptr_t sp,
                                          uintptr_t fp)
{
    (void)unused;
    if (size >= LARGEST_OPEN_SLOT)
        return declined;
    return done_unless_null(allocate(size, owners_known_site(sp, fp)));
}

struct attempt in_caller_calloc(uintptr_t count, uintptr_t each, uintptr_t sp, uintptr_t fp)
{
    size_t size;
    return __builtin_mul_overflow(count, each, &size) ? declined
                                                      : in_caller_malloc(size, 0, sp, fp);
}

struct open_block {
    struct block block;
    uint32_t slot, region;
};

/* The keys would stop a caller that may not write the block, but guarded.h says why. */
static bool find_live(uintptr_t pointer, struct open_block *found)
{
    size_t index = ((pointer - space_start) >> ZONE_BITS) - 1;
    if (index >= OPEN_POOL_COUNT)
        return false;
    struct pool *pool = &pools[index];
    size_t slot = pool_slot(pool, pointer);
    uint32_t region = open_slot_region(index, slot), role = context_current()->role;
    if (!region || pointer != pool_address(pool, slot) ||
        (regions[region].owner != role_holder(role) && region_level(region, role) != LEVEL_WRITE))
        return false;
    union record *record = pool_record(pool, slot);
    union record seen = {.all = __atomic_load_n(&record->all, __ATOMIC_RELAXED)};
    *found = (struct open_block){
        {pointer, seen.extent, pool->slot_size, record, seen, pool}, (uint32_t)slot, region};
    return seen.state == BLOCK_LIVE && seen.extent < pool->slot_size &&
           canary_is_whole(&found->block);
}

/* 0 if the runtime must be entered: to learn of this site, or of how much has been freed. */
static uint32_t site_for_free(const struct thread *thread, uintptr_t sp, uintptr_t fp)
{
    return thread->heap->hints->freed_bytes < (long)FREED_BATCH_BYTES ? site_known_for(sp, fp) : 0;
}

static bool release(const struct thread *thread, const struct open_block *found, uint32_t site)
{
    if (!slot_release(thread, &found->block, site, BLOCK_UNUSED))
        return false;
    open_slot_note_freed(thread, found->block.pool, found->slot, found->region);
    return true;
}

FLATTENED struct attempt in_caller_free(uintptr_t pointer, uintptr_t unused, uintptr_t sp,
                                        uintptr_t fp)
{
    (void)unused;
    struct open_block found;
    if (!find_live(pointer, &found))
        return (struct attempt){0, !pointer};
    const struct thread *thread = thread_self();
    uint32_t site = site_for_free(thread, sp, fp);
    return (struct attempt){0, site && release(thread, &found, site)};
}

FLATTENED struct attempt in_caller_realloc(uintptr_t pointer, uintptr_t size, uintptr_t sp,
                                           uintptr_t fp)
{
    if (!pointer)
        return in_caller_malloc(size, 0, sp, fp);
    struct open_block found;
    const struct block *old = &found.block;
    if (size - 1 >= LARGEST_OPEN_SLOT - 1 || !find_live(pointer, &found) ||
        !site_is_of_region(old->seen.allocated, found.region))
        return declined;
    const struct thread *thread = thread_self();
    if (&pools[slab_pool_index(size)] == old->pool) {
        if (!swap_record(thread, old->record, old->seen, record_of_live(size, old->seen.allocated)))
            return declined;
        canary_move(pointer, old->size, size, old->capacity);
        return done_unless_null((void *)pointer);
    }
    uint32_t site = site_for_free(thread, sp, fp);
    void *moved = site ? allocate(size, old->seen.allocated) : NULL;
    if (moved)
        block_copy(moved, old, size);
    /* If another thread has freed it meanwhile, the process is about to end. */
    return done_unless_null(moved && release(thread, &found, site) ? moved : NULL);
}
