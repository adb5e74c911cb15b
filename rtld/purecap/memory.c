#include "rtld/purecap/memory.h"

#include "base/numbers.h"
#include "base/text.h"
#include "rtld/purecap/capability.h"

struct purecap_debug purecap_debug = {.version = PURECAP_DEBUG_VERSION};

static struct range unused;

void memory_start(struct range free)
{
    unused = free;
}

void *memory_take(size_t size, size_t alignment, const char *purpose)
{
    size_t grain = -capability_alignment_mask(size);
    struct range taken = range_at(align_up(unused.start, grain > alignment ? grain : alignment),
                                  align_up(size, grain));
    if (!range_holds(unused, taken))
        refuse("the machine has no memory left for %s", purpose);
    unused.start = taken.end;
    return (void *)taken.start;
}

struct region *memory_describe(const void *start, size_t size, enum region_kind kind,
                               uint32_t compartment)
{
    struct region *region = memory_array(struct region, 1);
    *region = (struct region){.next = purecap_debug.regions,
                              .start = (uintptr_t)start,
                              .end = (uintptr_t)start + size,
                              .kind = kind,
                              .compartment = compartment,
                              .file = PURECAP_NOBODY};
    purecap_debug.regions = (uintptr_t)region;
    return region;
}
