/* The allocation functions, with glibc's behaviour at their edges. They run as the C runtime. */
#include "rtld/heap/interface.h"

#include "policy/builtin.h"
#include "rtld/blocks/backtraces.h"
#include "rtld/blocks/find.h"
#include "rtld/core/overlay.h"
#include "rtld/heap/colors.h"
#include "rtld/heap/guarded.h"
#include "rtld/heap/owners.h"
#include "rtld/heap/paged.h"
#include "rtld/heap/report.h"
#include "rtld/heap/slabs.h"
#include "rtld/heap/thrown.h"
#include "rtld/heap/uncrossed.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))

/* Each namespace has a C library with its own errno, and there is no telling whose was called. */
static void *fail_with(int error)
{
    for (const struct object *object = objects_first(); object; object = object->next) {
        uintptr_t locate = object->size && !object->is_closing
                               ? object_known_body(object, KNOWN_ERRNO_LOCATION)
                               : 0;
        int *location = locate ? ((int *(*)(void))locate)() : NULL;
        /* A libc that is not yet relocated answers with the thread pointer itself. */
        if (!location || (uintptr_t)location == arch_thread_pointer())
            continue;
        /* Any other confined compartment could have changed where errno seems to be. */
        if (!caged_runner())
            rights_require((uintptr_t)location, sizeof *location, true);
        *location = error;
    }
    return NULL;
}

static void *allocate_with_color(size_t size, size_t alignment, uint32_t site)
{
    if (!colors_have_mappings_left())
        return NULL;
    site = backtraces_record(site);
    /* Larger bands have larger units. */
    bool fits = size < PAGE_BYTES && alignment <= band_unit(band_of(size));
    return fits ? colored_allocate(size, site) : paged_allocate(size, alignment, site);
}

static ALWAYS_INLINE uint32_t site_for_new_block(void)
{
    return keys_are_on ? owners_site() : site_of_caller();
}

/* Zeroed. `alignment` is a power of two. */
static ALWAYS_INLINE void *allocate(size_t size, size_t alignment)
{
    uint32_t site = site_for_new_block();
    void *block = NULL;
    if (size >= LARGEST_SLAB_SLOT || alignment > PAGE_BYTES)
        return (size | alignment) < LARGEST_SLOT
                   ? paged_allocate(size, alignment, backtraces_record(site))
                   : NULL;
    if (session->heap == HEAP_COLORED)
        block = allocate_with_color(size, alignment, site);
    else if (keys_are_on && site_entries[site].is_written && alignment == BLOCK_ALIGNMENT)
        block = thrown_allocate(size, site);
    return block ? block : slab_allocate(size, alignment, site);
}

static ALWAYS_INLINE void find_live(void *pointer, struct block *block, const char *function,
                                    bool would_free)
{
    if (!block_find((uintptr_t)pointer, block) || block->start != (uintptr_t)pointer ||
        block->seen.state != BLOCK_LIVE)
        report_bad_pointer((uintptr_t)pointer, function, would_free);
    if (would_free && !canary_is_whole(block))
        report_overrun(block, function);
}

static ALWAYS_INLINE void release(const struct block *block, const char *function)
{
    uint32_t site = site_of_caller();
    bool was_live = !block->pool            ? colored_free(block, backtraces_record(site))
                    : block->pool->is_paged ? paged_free(block, backtraces_record(site))
                                            : slab_free(block, site);
    if (!was_live)
        report_bad_pointer(block->start, function, true);
}

static void *heap_malloc(size_t size)
{
    void *block = allocate(size, BLOCK_ALIGNMENT);
    return block ? block : fail_with(ENOMEM);
}

static void *heap_calloc(size_t count, size_t each)
{
    size_t size;
    return __builtin_mul_overflow(count, each, &size) ? fail_with(ENOMEM) : heap_malloc(size);
}

static void heap_free(void *pointer)
{
    if (!pointer)
        return;
    /* The loader had an allocator of its own until the C library was ready. */
    if ((uintptr_t)pointer - space_start >= SPACE_BYTES &&
        object_at((uintptr_t)__builtin_return_address(0)) == object_loader())
        return;
    struct block block;
    find_live(pointer, &block, "free", true);
    release(&block, "free");
}

static bool record_new_size(struct block *block, size_t size)
{
    uint32_t site = site_for_new_block();
    if (block->pool && block->pool->is_paged)
        return size < LARGEST_SLOT && paged_resize(block, size, backtraces_record(site));
    bool fits = size < block->capacity &&
                (block->pool ? &pools[slab_pool_index(size)] == block->pool
                             : band_capacity(band_of(size), size) == block->capacity &&
                                   band_of(size) == band_of(block->size));
    size_t extent = block->pool ? size : colored_extent(block->start, size);
    site = fits && !block->pool ? backtraces_record(site) : site;
    return fits && __sync_bool_compare_and_swap(&block->record->all, block->seen.all,
                                                record_of_live(extent, site).all);
}

static void *heap_realloc(void *pointer, size_t size)
{
    if (!pointer)
        return heap_malloc(size);
    struct block block;
    find_live(pointer, &block, "realloc", true);
    if (size && !(keys_are_on && owners_is_handing_over()) && record_new_size(&block, size)) {
        canary_move(block.start, block.size, size, block.capacity);
        return pointer;
    }
    char *moved = size ? heap_malloc(size) : NULL;
    if (size && !moved)
        return NULL;
    block_copy(moved, &block, size);
    release(&block, "realloc");
    return moved;
}

/* Like glibc's, it takes any alignment, and rounds it up. */
static void *heap_memalign(size_t alignment, size_t size)
{
    if (alignment > SIZE_MAX / 2 + 1)
        return fail_with(EINVAL);
    size_t rounded = BLOCK_ALIGNMENT;
    while (rounded < alignment)
        rounded *= 2;
    void *block = allocate(size, rounded);
    return block ? block : fail_with(ENOMEM);
}

static bool is_power_of_two(size_t value)
{
    return value && !(value & (value - 1));
}

static void *heap_aligned_alloc(size_t alignment, size_t size)
{
    return is_power_of_two(alignment) ? heap_memalign(alignment, size) : fail_with(EINVAL);
}

/* With keys this alone runs outside the runtime, so that the caller's rights store the result. */
static int heap_posix_memalign(void **result, size_t alignment, size_t size)
{
    if (!is_power_of_two(alignment) || alignment < sizeof(void *))
        return EINVAL;
    uintptr_t from = (uintptr_t)__builtin_return_address(0);
    void *block = keys_are_on
                      ? (void *)arch_enter(alignment, size, from, FIRST_HEAP_ENTRY + KNOWN_MEMALIGN)
                      : heap_memalign(alignment, size);
    if (block)
        *result = block;
    return block ? 0 : ENOMEM;
}

static void *heap_valloc(size_t size)
{
    return heap_memalign(PAGE_BYTES, size);
}

static void *heap_pvalloc(size_t size)
{
    return size < LARGEST_SLOT ? heap_valloc(align_up(size, PAGE_BYTES)) : fail_with(ENOMEM);
}

static size_t heap_usable_size(void *pointer)
{
    if (!pointer)
        return 0;
    struct block block;
    find_live(pointer, &block, "malloc_usable_size", false);
    return block.size;
}

void interface_replace(const struct object *libc)
{
    /* Until glibc 2.38 aligned_alloc is memalign, which therefore comes later. */
    const struct {
        enum known_function known;
        uintptr_t replacement;
    } functions[] = {
        {KNOWN_MALLOC, (uintptr_t)heap_malloc},
        {KNOWN_CALLOC, (uintptr_t)heap_calloc},
        {KNOWN_REALLOC, (uintptr_t)heap_realloc},
        {KNOWN_FREE, (uintptr_t)heap_free},
        {KNOWN_ALIGNED_ALLOC, (uintptr_t)heap_aligned_alloc},
        {KNOWN_MEMALIGN, (uintptr_t)heap_memalign},
        {KNOWN_POSIX_MEMALIGN, (uintptr_t)heap_posix_memalign},
        {KNOWN_VALLOC, (uintptr_t)heap_valloc},
        {KNOWN_PVALLOC, (uintptr_t)heap_pvalloc},
        {KNOWN_USABLE_SIZE, (uintptr_t)heap_usable_size},
    };
    overlay_open_code(libc, libc->gates, libc->plan.gates_size);
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (!(keys_are_on
                  ? guarded_replace(libc, functions[i].known, functions[i].replacement)
                  : overlay_replace(
                        libc, functions[i].known,
                        uncrossed_body(libc, functions[i].known, functions[i].replacement), false)))
            refuse("--heap: %s: cannot take over all of its allocator", libc->facts.path);
    overlay_close_code(libc, libc->gates, libc->plan.gates_size, PROT_READ | PROT_EXEC);
}
