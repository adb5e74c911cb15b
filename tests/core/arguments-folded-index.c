#include "tests/support/harness.h"

#include <sys/mman.h>

struct letters {
    char of[64];
};
long one_letter(struct letters letters, long name);

#if IN_ONE
long one_letter(struct letters letters, long name)
{
    volatile long locals[2] = {1, 2};
    return letters.of[name - 'a'] + two_add(locals[0], locals[1]);
}
#endif

#if IN_MAIN
/* The page in the middle shows whether the whole frame is copied for the variadic call. */
static NOINLINE void print_from_large_frame(long value)
{
    char buffer[64 * KIB];
    void *guard = (void *)(((uintptr_t)buffer + 32 * KIB) & -(4 * KIB));
    CHECK(mprotect(guard, 4 * KIB, PROT_NONE) == 0);
    snprintf(buffer, 99, "%ld %d %d %d %d %d %Lg", value, 1, 2, 3, 4, 5, 6.0L);
    CHECK(mprotect(guard, 4 * KIB, PROT_READ | PROT_WRITE) == 0);
    puts(buffer);
}

int main(void)
{
    struct letters letters = {"abcdefghijklmnopqrstuvwxyz"};
    CHECK(one_letter(letters, 'k') == 'k' + 3);
    print_from_large_frame(7);
}
#endif
