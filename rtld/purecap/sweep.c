#include "rtld/purecap/sweep.h"

#include "base/numbers.h"
#include "rtld/purecap/blocks.h"
#include "rtld/purecap/colors.h"
#include "rtld/purecap/object.h"

/* Narrowing a capability keeps its base in its block, and its color. */
static bool is_stale(const struct capability *capability)
{
    struct capability_facts facts = capability_facts(capability);
    if (colors_are_on())
        return color_is_retracted(facts.type);
    const struct heap_block *block = block_at(facts.base);
    return block && block->state == BLOCK_QUARANTINED;
}

static void sweep_range(struct range range)
{
    struct capability *next = (void *)align_up(range.start, CAPABILITY_BYTES);
    struct capability *end = (void *)align_down(range.end, CAPABILITY_BYTES);
    for (; next < end && (next = capability_next_tagged(next, end)) < end; next++)
        if (is_stale(next))
            capability_clear_tag(next);
}

void sweep(void)
{
    for (const struct region *region = (void *)purecap_debug.regions; region;
         region = (void *)region->next)
        if (region->kind != REGION_HEAP && region->kind != REGION_TRAMPOLINES &&
            region->file == PURECAP_NOBODY)
            sweep_range((struct range){region->start, region->end});
    /* A capability may reach the padding between an object's segments too. */
    for (size_t i = 0; i < object_count; i++)
        sweep_range(range_at(objects[i].base, objects[i].parts[0].range.end));
    /* Other blocks are cleared before they are used again. */
    struct heap_block *block;
    for (uint64_t at = blocks_used().start; (block = block_at(at)); at = block_range(block).end)
        if (block->state == BLOCK_LIVE)
            sweep_range(block_range(block));

    colors_reclaim();
    for (uint64_t at = blocks_used().start; (block = block_at(at));) {
        at = block_range(block).end;
        if (block->state == BLOCK_QUARANTINED)
            block_release(block);
    }
}
