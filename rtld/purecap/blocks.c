#include "rtld/purecap/blocks.h"

#include "rtld/purecap/capability.h"
#include "rtld/purecap/memory.h"

#define GRANULE_COUNT (1U << HEAP_ORDER)

static struct range used;
/* After the granules' records come the heads of the free lists, one for each order. */
static struct heap_block *blocks;

static void list_as_free(uint32_t index, unsigned order)
{
    uint32_t head = GRANULE_COUNT + order;
    struct heap_block *block = &blocks[index];
    block->state = BLOCK_FREE;
    block->order = order;
    block->next = blocks[head].next;
    block->previous = head;
    blocks[block->next].previous = index;
    blocks[head].next = index;
}

static void unlist(struct heap_block *block)
{
    blocks[block->previous].next = block->next;
    blocks[block->next].previous = block->previous;
    block->state = BLOCK_NONE;
}

void blocks_start(void)
{
    blocks = memory_array(struct heap_block, GRANULE_COUNT + HEAP_ORDER + 1);
    /* Enough for the bounds of the largest block. */
    void *heap = memory_take(HEAP_BYTES, -capability_alignment_mask(HEAP_BYTES) * 2, "the heap");
    used = range_at((uintptr_t)heap, 0);
    memory_describe(heap, HEAP_BYTES, REGION_HEAP, PURECAP_NOBODY);
    purecap_debug.heap_blocks = (uintptr_t)blocks;
    for (uint32_t head = GRANULE_COUNT; head <= GRANULE_COUNT + HEAP_ORDER; head++)
        blocks[head].next = blocks[head].previous = head;
    list_as_free(0, HEAP_ORDER);
}

struct range blocks_used(void)
{
    return used;
}

struct range block_range(const struct heap_block *block)
{
    return range_at(used.start + (block - blocks) * HEAP_GRANULE, HEAP_GRANULE << block->order);
}

struct heap_block *block_take(uint64_t size)
{
    unsigned wanted = 0;
    while (wanted <= HEAP_ORDER && (uint64_t)HEAP_GRANULE << wanted < size)
        wanted++;
    unsigned order = wanted;
    while (order <= HEAP_ORDER && blocks[GRANULE_COUNT + order].next >= GRANULE_COUNT)
        order++;
    if (order > HEAP_ORDER)
        return NULL;
    uint32_t index = blocks[GRANULE_COUNT + order].next;
    struct heap_block *block = &blocks[index];
    unlist(block);
    while (order-- > wanted)
        list_as_free(index + (1U << order), order);
    block->state = BLOCK_LIVE;
    block->order = wanted;
    if (block_range(block).end > used.end)
        used.end = block_range(block).end;
    return block;
}

void block_release(struct heap_block *block)
{
    uint32_t index = block - blocks;
    unsigned order = block->order;
    block->state = BLOCK_NONE;
    for (; order < HEAP_ORDER; order++) {
        struct heap_block *buddy = &blocks[index ^ (1U << order)];
        if (buddy->state != BLOCK_FREE || buddy->order != order)
            break;
        unlist(buddy);
        index &= ~(1U << order);
    }
    list_as_free(index, order);
}

struct heap_block *block_at(uint64_t address)
{
    if (!range_holds(used, range_at(address, 1)))
        return NULL;
    uint32_t index = (address - used.start) / HEAP_GRANULE;
    while (blocks[index].state == BLOCK_NONE)
        index &= index - 1;
    return &blocks[index];
}
