/* jemalloc's own entry points. Flags that choose an arena or a cache mean nothing here. */
#include <fnmatch.h>

#include "rtld/allocators/common.h"

#define LOG_OF_ALIGNMENT 0x3f

const char *malloc_conf;
void (*malloc_message)(void *argument, const char *text);

ALSO(dallocx, release);
ALSO(sdallocx, release);
ALSO(free_sized, release);
ALSO(free_aligned_sized, release);
ALSO(sallocx, size_of);
ALSO(nallocx, same_size);

void *mallocx(size_t size, int flags)
{
    return memalign(1UL << (flags & LOG_OF_ALIGNMENT), size);
}

void *rallocx(void *block, size_t size, int flags)
{
    return resize(block, size, 1UL << (flags & LOG_OF_ALIGNMENT));
}

/* The size that it has always had tells the caller that the block could not change in place. */
ALSO(xallocx, size_of);

/* Requests to tidy up succeed. There are no statistics or settings. */
int mallctl(const char *name, void *old, size_t *old_size, void *wanted, size_t wanted_size)
{
    static const char *const hints[] = {"epoch",       "background_thread", "thread.tcache.flush",
                                        "thread.idle", "arena.*.purge",     "arena.*.decay"};
    static const unsigned arena_count = 1;
    (void)wanted_size;
    if (strcmp(name, "arenas.narenas") == 0 && !wanted && old && *old_size == sizeof arena_count) {
        memcpy(old, &arena_count, sizeof arena_count);
        return 0;
    }
    for (size_t i = 0; i < sizeof hints / sizeof *hints; i++)
        if (fnmatch(hints[i], name, 0) == 0 && (!old || old == wanted))
            return 0;
    return ENOENT;
}

static int no_such_entry(void)
{
    return ENOENT;
}
ALSO(mallctlnametomib, no_such_entry);
ALSO(mallctlbymib, no_such_entry);

static void print_nothing(void)
{
}
ALSO(malloc_stats_print, print_nothing);
