#include "tests/support/harness.h"

callback_fn *one_code(int which, size_t stub_size);

#if IN_ONE
#define HIDDEN extern __attribute__((visibility("hidden")))
#define BLOB_BYTES (65 * 1024)

HIDDEN const char measured_stub[], measured_stub_end[], sized_stub[];
HIDDEN callback_fn called_stub;
HIDDEN const char *find_blob(void);

static __attribute__((noinline)) char *room(void)
{
    char *pages = mmap(NULL, BLOB_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    return pages;
}

static __attribute__((noinline)) callback_fn *copy_of(const char *code, size_t size)
{
    return (callback_fn *)memcpy(room(), code, size);
}

/* The last is not copied, and so keeps its gate. */
callback_fn *one_code(int which, size_t stub_size)
{
    char *pages = room();
    switch (which) {
    case 0:
        return copy_of(measured_stub, (size_t)(measured_stub_end - measured_stub));
    case 1:
        return (callback_fn *)memcpy(pages, sized_stub, stub_size);
    case 2:
        return copy_of(find_blob(), BLOB_BYTES);
    default:
        return called_stub;
    }
}
#endif

#if IN_MAIN
int main(void)
{
    const long sums[] = {2, 3, 64, 4};
    for (int which = 0; which < 4; which++)
        CHECK(two_call(one_code(which, 16), 0) == sums[which]);
    puts("done");
}
#endif
