#include "tests/support/harness.h"

#include <fcntl.h>
#include <sys/syscall.h>

#define ONLY_CHECK 0x10000

#if IN_MAIN
int main(int count, char **arguments)
{
    for (int i = 1; i < count; i++) {
        long result = syscall(SYS_execveat, AT_FDCWD, arguments[i], arguments, environ, ONLY_CHECK);
        printf("%s: %s\n", arguments[i], result ? strerror(errno) : "allowed");
    }
}
#endif
