// usage: stand-ins [use]. Built with JEMALLOC, TCMALLOC or MIMALLOC, and linked with that one.
#include <malloc.h>
#include <new>

#include "tests/support/harness.h"

#define LOG_OF_ALIGNMENT 10
#define ALIGNMENT (1 << LOG_OF_ALIGNMENT)

// Not every compiler declares it unasked.
void operator delete(void *block, size_t size) noexcept;

extern "C" {
void *mallocx(size_t size, int flags);
void *rallocx(void *block, size_t size, int flags);
size_t xallocx(void *block, size_t size, size_t extra, int flags);
size_t sallocx(const void *block, int flags);
size_t nallocx(size_t size, int flags);
void sdallocx(void *block, size_t size, int flags);
int mallctl(const char *name, void *old, size_t *old_size, void *wanted, size_t wanted_size);
void *tc_memalign(size_t alignment, size_t size);
void *tc_realloc(void *block, size_t size);
void *tc_new(size_t size);
size_t tc_malloc_size(void *block);
size_t tc_nallocx(size_t size, int flags);
void tc_free_sized(void *block, size_t size);
void *mi_malloc_aligned(size_t size, size_t alignment);
void *mi_realloc_aligned(void *block, size_t size, size_t alignment);
void *mi_new(size_t size);
size_t mi_usable_size(const void *block);
size_t mi_good_size(size_t size);
void mi_free_size(void *block, size_t size);
}

#if JEMALLOC
#define ALLOCATE(size) mallocx(size, LOG_OF_ALIGNMENT)
#define RESIZE(block, size) rallocx(block, size, LOG_OF_ALIGNMENT)
#define SIZE_OF(block) (CHECK(xallocx(block, 1, 0, 0) == sallocx(block, 0)), sallocx(block, 0))
#define SIZE_FOR(size) (CHECK(mallctl("none", NULL, NULL, NULL, 0) == ENOENT), nallocx(size, 0))
#define RELEASE(block, size) sdallocx(block, size, LOG_OF_ALIGNMENT)
#define NEW(size) operator new(size)
#elif TCMALLOC
#define ALLOCATE(size) tc_memalign(ALIGNMENT, size)
#define RESIZE tc_realloc
#define SIZE_OF tc_malloc_size
#define SIZE_FOR(size) tc_nallocx(size, 0)
#define RELEASE tc_free_sized
#define NEW tc_new
#else
#define ALLOCATE(size) mi_malloc_aligned(size, ALIGNMENT)
#define RESIZE(block, size) mi_realloc_aligned(block, size, ALIGNMENT)
#define SIZE_OF mi_usable_size
#define SIZE_FOR mi_good_size
#define RELEASE mi_free_size
#define NEW mi_new
#endif

static bool throws()
{
    try {
        return !NEW(SIZE_MAX / 4);
    } catch (std::bad_alloc &) {
        return true;
    }
}

int main(int count, UNUSED char **arguments)
{
    char *block = static_cast<char *>(ALLOCATE(100));
    CHECK(reinterpret_cast<uintptr_t>(block) % ALIGNMENT == 0 && SIZE_OF(block) == 100);
    memset(block, 7, SIZE_FOR(100));
    block = static_cast<char *>(RESIZE(block, 3000));
    CHECK(block[99] == 7 && block[100] == 0 && malloc_usable_size(block) == 3000);
    RELEASE(block, 3000);
    // Blocks pass between the allocator's own functions and the standard ones.
    free(ALLOCATE(1));
    RELEASE(strdup("text"), 5);
    operator delete(NEW(24), 24);
    CHECK(throws());
    if (count > 1)
        return *static_cast<volatile char *>(block);
    puts("ok");
}
