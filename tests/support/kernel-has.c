/* Tries the named feature of the kernel. The status is 0 if it works, and 1 if not. */
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <linux/userfaultfd.h>
#include <stdbool.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#define GUARD_INSTALL 102
#define SET_MDWE 65
#define FAULTS_ARE_ASYNCHRONOUS (1 << 15)

static bool has_syscall_dispatch(void)
{
    static char selector = SYSCALL_DISPATCH_FILTER_ALLOW;
    return prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, 0L, 0L, &selector) == 0;
}

static bool has_guard_regions(void)
{
    void *page = mmap(NULL, 1, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return madvise(page, 1, GUARD_INSTALL) == 0;
}

static bool has_write_tracking(void)
{
    struct uffdio_api api = {.api = UFFD_API, .features = FAULTS_ARE_ASYNCHRONOUS};
    return has_guard_regions() &&
           ioctl((int)syscall(SYS_userfaultfd, UFFD_USER_MODE_ONLY), UFFDIO_API, &api) == 0;
}

static bool has_seccomp(void)
{
    struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){1, &allow}) == 0;
}

static bool has_landlock(void)
{
    return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) > 0;
}

static bool has_mdwe(void)
{
    return prctl(SET_MDWE, 1L, 0L, 0L, 0L) == 0;
}

static bool has_ptrace(void)
{
    return ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0;
}

static bool has_file_capabilities(void)
{
    struct vfs_cap_data none = {.magic_etc = VFS_CAP_REVISION_2};
    return fsetxattr(creat("capable", 0700), "security.capability", &none, sizeof none, 0) == 0;
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        bool (*works)(void);
    } features[] = {
        {"syscall-dispatch", has_syscall_dispatch},
        {"guard-regions", has_guard_regions},
        {"write-tracking", has_write_tracking},
        {"seccomp", has_seccomp},
        {"landlock", has_landlock},
        {"mdwe", has_mdwe},
        {"ptrace", has_ptrace},
        {"file-capabilities", has_file_capabilities},
    };
    for (size_t i = 0; count == 2 && i < sizeof features / sizeof *features; i++)
        if (strcmp(words[1], features[i].name) == 0)
            return !features[i].works();
    return 2;
}
