#include "tests/support/harness.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#if IN_PLUGIN
uintptr_t plugin_stack(void)
{
    return STACK_ADDRESS();
}
#endif

#if IN_MAIN
static void forbid_anonymous_files(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_memfd_create, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT(rules), rules}) ==
          0);
}

static const char *describe(uintptr_t stack)
{
    return distance(stack, STACK_ADDRESS()) > 4 * KIB ? "separate" : "shared";
}

int main(int argc, char **argv)
{
    if (argc == 1) {
        uintptr_t (*plugin_stack)(void) = look_up(open_plugin(), "plugin_stack");
        printf("%s %s\n", describe(one_stack()), describe(plugin_stack()));
        return 0;
    }
    if (strcmp(argv[1], "seccomp") == 0)
        forbid_anonymous_files();
    else
        CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0}) == 0);
    return execl("./main", "main", NULL);
}
#endif
