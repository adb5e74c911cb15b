#include "rtld/purecap/heap.h"

#include <string.h>

#include "base/numbers.h"
#include "rtld/purecap/blocks.h"
#include "rtld/purecap/colors.h"
#include "rtld/purecap/report.h"
#include "rtld/purecap/sweep.h"
#include "rtld/purecap/trusted_stack.h"

#define LEAST_QUARANTINE (1 << 20)
#define QUARANTINE_SHARE 4 /* Of the live bytes. */

static uint64_t live_bytes, quarantined_bytes;
static uint64_t allocation_count, sweep_count, most_live, most_held;

static uint64_t block_bytes(const struct heap_block *block)
{
    return (uint64_t)HEAP_GRANULE << block->order;
}

static void reclaim(void)
{
    sweep();
    sweep_count++;
    quarantined_bytes = 0;
}

static struct heap_block *take(uint64_t size)
{
    if (quarantined_bytes >= LEAST_QUARANTINE && quarantined_bytes >= live_bytes / QUARANTINE_SHARE)
        reclaim();
    struct heap_block *block = block_take(size);
    if (!block && quarantined_bytes > 0) {
        reclaim();
        block = block_take(size);
    }
    return block;
}

static bool paint(struct heap_block *block)
{
    block->color = color_take();
    if (block->color == NO_COLOR) {
        reclaim();
        block->color = color_take();
    }
    return block->color != NO_COLOR;
}

static void allocate(struct capability *to, uint64_t size)
{
    /* With no bytes, the capability could be mistaken for the end of the block before. */
    size = size ? size : 1;
    struct heap_block *block = size <= HEAP_BYTES ? take(size) : NULL;
    if (block && colors_are_on() && !paint(block)) {
        block_release(block);
        block = NULL;
    }
    capability_set_integer(to, 0);
    if (!block)
        return;
    struct capability *start = (void *)block_range(block).start;
    capability_over(to, start, size, target.permissions.variable);
    block->size = capability_facts(to).length;
    block->owner = compartment_index(trusted_stack_principal());
    live_bytes += block_bytes(block);
    allocation_count++;
    if (live_bytes > most_live)
        most_live = live_bytes;
    if (live_bytes + quarantined_bytes > most_held)
        most_held = live_bytes + quarantined_bytes;
    for (size_t i = 0; i * sizeof *start < block->size; i++)
        capability_set_integer(&start[i], 0);
    if (colors_are_on())
        target_set_color(to, block->color);
}

void heap_allocate(struct capability *arguments)
{
    uint64_t size;
    if (__builtin_mul_overflow(arguments[0].address, arguments[1].address, &size))
        size = UINT64_MAX;
    allocate(arguments, size);
}

void heap_describe(struct capability *arguments)
{
    say("heap: %lu allocations, %lu sweeps, at most %lu bytes live and %lu held", allocation_count,
        sweep_count, most_live, most_held);
    capability_set_integer(arguments, 0);
}

bool heap_say_stale(const struct capability *pointer, const char *phrase)
{
    struct capability_facts facts = capability_facts(pointer);
    const struct heap_block *block = block_at(facts.base);
    if (!block)
        return false;
    const struct color_history *history = color_history(facts.type);
    struct color_history quarantined = {block->owner, block->freer};
    if (block->state == BLOCK_QUARANTINED)
        history = &quarantined;
    else if (!history || (facts.tag && !color_is_retracted(facts.type)))
        return false;
    say("%s: the block of %lu bytes at 0x%lx", phrase, facts.length, facts.base);
    if (facts.tag) {
        say("  allocated by %s", compartments[history->owner].name.full);
        say("  freed by %s", compartments[history->freer].name.full);
    } else {
        say("  the pointer has lost its tag, as to a sweep");
    }
    return true;
}

/* Only the capability that malloc returned will do, and not one to part of the block. */
static struct heap_block *block_to_free(const struct capability *pointer, const char *function)
{
    struct capability_facts facts = capability_facts(pointer);
    struct heap_block *block = block_at(facts.address);
    const char *fault = NULL;
    if (!heap_say_stale(pointer, "double free")) {
        if (!facts.tag)
            fault = "is not a valid capability";
        else if (!block || block->state != BLOCK_LIVE)
            fault = "is in no block of the heap";
        else if (facts.address != block_range(block).start)
            fault = "is not the start of its block";
        else if (facts.base != facts.address || facts.length != block->size ||
                 facts.type != (colors_are_on() ? block->color : target.unsealed) ||
                 (facts.permissions & target.permissions.variable) != target.permissions.variable)
            fault = "has less than the rights to its block";
        else
            return block;
        say("invalid free: 0x%lx %s", facts.address, fault);
    }
    report_violation("  passed to %s by %s", function, trusted_stack_principal()->name.full);
}

static void release(struct heap_block *block)
{
    block->freer = compartment_index(trusted_stack_principal());
    live_bytes -= block_bytes(block);
    if (colors_are_on()) {
        color_retract(block->color, (struct color_history){block->owner, block->freer});
        block_release(block);
    } else {
        block->state = BLOCK_QUARANTINED;
        quarantined_bytes += block_bytes(block);
    }
}

void heap_free(struct capability *arguments)
{
    if (arguments->address)
        release(block_to_free(arguments, "free"));
    capability_set_integer(arguments, 0);
}

void heap_reallocate(struct capability *arguments)
{
    struct heap_block *old = arguments->address ? block_to_free(arguments, "realloc") : NULL;
    allocate(arguments, arguments[1].address);
    if (!old || !arguments->address)
        return;
    uint64_t size = capability_facts(arguments).length;
    size = size < old->size ? size : old->size;
    char *to = (char *)arguments->address;
    const char *from = (const char *)block_range(old).start;
    uint64_t whole = align_down(size, CAPABILITY_BYTES);
    capabilities_copy((void *)to, (const void *)from, whole / CAPABILITY_BYTES);
    memcpy(to + whole, from + whole, size - whole);
    release(old);
}
