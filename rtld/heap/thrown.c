#include "rtld/heap/thrown.h"

#include "rtld/blocks/find.h"
#include "rtld/heap/lock.h"
#include "rtld/heap/paged.h"
#include "rtld/heap/tally.h"
#include "rtld/keys/regions.h"

#define HEADER_OFFSET (PAGE_BYTES - EXCEPTION_HEADER_BYTES)
#define SLOT_BYTES (2 * PAGE_BYTES)
/* Each takes two mappings, and a program may keep any number of exceptions. */
#define MOST_SLOTS 64

static struct slot {
    uintptr_t start;
    union record *record;
    const struct compartment *thrower;
} slots[MOST_SLOTS];
static size_t count;

static struct slot *find_unused(const struct compartment *thrower)
{
    for (struct slot *slot = slots; slot < slots + count; slot++)
        if (slot->thrower == thrower && slot->record->state == BLOCK_UNUSED)
            return slot;
    return NULL;
}

/* To the other paged blocks it is one that is never freed. Lets go of the lock for a while. */
static struct slot *add_slot(struct compartment *thrower, uint32_t site)
{
    struct block block;
    struct slot *slot = &slots[count++];
    heap_unlock();
    bool is_made = block_find((uintptr_t)paged_allocate(PAGE_BYTES, PAGE_BYTES, site), &block);
    heap_lock();
    if (!is_made)
        return NULL;
    uintptr_t object = block.start + PAGE_BYTES;
    arch_zero(object, sizeof(loose_word));
    region_take(region_of_thrown(thrower), object, PAGE_BYTES, PROT_READ | PROT_WRITE);
    *slot = (struct slot){block.start + HEADER_OFFSET, block.record, thrower};
    return slot;
}

void *thrown_allocate(size_t size, uint32_t site)
{
    /* With --heap, a freed block must wait. */
    if (session->heap != HEAP_OF_LIBC || size >= SLOT_BYTES - HEADER_OFFSET)
        return NULL;
    struct compartment *thrower = role_holder(context_current()->role);
    heap_lock();
    struct slot *slot = find_unused(thrower);
    if (slot)
        tally_allocation(0);
    else if (count < MOST_SLOTS)
        slot = add_slot(thrower, site);
    if (slot) {
        slot->record[-1].all = size;
        *slot->record = record_of_live(HEADER_OFFSET, site);
    }
    heap_unlock();
    return slot ? canary_set_fresh(slot->start, size, SLOT_BYTES - HEADER_OFFSET) : NULL;
}

bool thrown_keep(const struct block *block, uint32_t site)
{
    const struct slot *slot = slots;
    while (slot < slots + count && slot->start != block->start)
        slot++;
    if (slot == slots + count)
        return false;
    arch_zero(block->start, block_used_bytes(block->size, block->capacity));
    *block->record = record_of_freed(block->seen, BLOCK_UNUSED, site);
    tally_free(0);
    return true;
}
