// main prctl|seccomp exit|break|thread
#include "tests/support/harness.h"

#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#if IN_MAIN
static const char *route;

static long run_strictly(long breaks_out)
{
    CHECK(strcmp(route, "prctl") == 0 ? prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0
                                      : syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 0, 0) == 0);
    // A first crossing makes a stack.
    CHECK(one_add(1, 2) == 3 && write(STDOUT_FILENO, "strict\n", 7) == 7);
    if (breaks_out) {
        syscall(SYS_gettid);
        CHECK(write(STDOUT_FILENO, "free\n", 5) == 5);
    }
    return syscall(SYS_exit, 0);
}

int main(int count, char **words)
{
    CHECK(count == 3);
    route = words[1];
    if (prctl(PR_GET_SECCOMP) != SECCOMP_MODE_DISABLED) {
        CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == -1 && errno == EINVAL);
        return 0;
    }
    if (strcmp(words[2], "thread") != 0)
        return (int)run_strictly(strcmp(words[2], "break") == 0);
    join_thread(start_thread(run_strictly, true));
    puts("the others go on");
}
#endif
