#include "tests/support/harness.h"

#include <sys/syscall.h>

#define ENABLE_SHADOW_STACK 0x5001

#if IN_MAIN
int main(void)
{
    CHECK(syscall(SYS_arch_prctl, ENABLE_SHADOW_STACK, 1) == -1 && errno == EPERM);
    CHECK(one_add(1, 2) == 3);
}
#endif
