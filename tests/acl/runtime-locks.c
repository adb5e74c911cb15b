/* ./main WHOSE: libone wakes those who wait for a word of its own, or of the C library's. */
#include <linux/futex.h>
#include <sys/syscall.h>

#include "tests/support/harness.h"

void one_wake(bool is_own);

#if IN_ONE
void one_wake(bool is_own)
{
    static int own;
    CHECK(syscall(SYS_futex, is_own ? (void *)&own : (void *)stdin, FUTEX_WAKE_PRIVATE, 1) == 0);
}
#endif

#if IN_MAIN
int main(int count, char **words)
{
    CHECK(count == 2);
    one_wake(strcmp(words[1], "own") == 0);
    puts("woken");
}
#endif
