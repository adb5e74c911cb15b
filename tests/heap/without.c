// without guards|sysinfo|msync COMMAND...: runs it on a kernel that seems to lack that.
#include "tests/support/harness.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define GUARD_INSTALL 102

int main(int count, char **arguments)
{
    CHECK(count > 2);
    bool is_guards = strcmp(arguments[1], "guards") == 0;
    int other = strcmp(arguments[1], "msync") == 0 ? SYS_msync : SYS_sysinfo;
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, is_guards ? SYS_madvise : other, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JGE, is_guards ? GUARD_INSTALL : 0, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EINVAL),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {COUNT(steps), steps};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
    execvp(arguments[2], arguments + 2);
    return 127;
}
