// Each verdict on each call that the runtime makes too, or makes for the program, in a child each.
#include "tests/support/harness.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#if IN_MAIN
static char page[4 * KIB] __attribute__((aligned(4 * KIB)));
static volatile int handled;

static long install(struct sock_filter *steps, long count)
{
    struct sock_fprog filter = {count, steps};
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

static void forbid(long number, uint32_t verdict)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, number, 0, 1),
        BPF_STMT(BPF_RET, verdict),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };
    CHECK(install(steps, COUNT(steps)) == 0);
}

static void on_trap(UNUSED int number, siginfo_t *info, void *context)
{
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_RAX] = -info->si_errno;
}

static void first_handler(UNUSED int number)
{
    handled = 1;
}

static void second_handler(UNUSED int number)
{
    handled = 2;
}

static long make_call(long number)
{
    sigset_t none = {0};
    struct rlimit limit;
    switch (number) {
    case SYS_rt_sigaction: {
        long result = sigaction(SIGUSR1, &(struct sigaction){.sa_handler = second_handler}, NULL);
        int error = errno;
        CHECK(raise(SIGUSR1) == 0 && handled == 1);
        errno = error;
        return result;
    }
    case SYS_rt_sigprocmask:
        return sigprocmask(SIG_BLOCK, &none, NULL);
    case SYS_sigaltstack:
        return sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    case SYS_clone:
        return syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    case SYS_execve:
        return execl("/bin/true", "true", NULL);
    case SYS_prlimit64:
        return getrlimit(RLIMIT_STACK, &limit);
    case SYS_mmap:
        return (long)mmap(NULL, sizeof page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    case SYS_madvise:
        return madvise(page, sizeof page, MADV_DONTNEED);
    case SYS_mincore:
        return mincore(page, sizeof page, (unsigned char *)page);
    default:
        return syscall(number, NULL, 0, 0, 0, 0, 0);
    }
}

static void try_call(long number, uint32_t verdict, bool forbids_opening)
{
    pid_t child = fork();
    if (child == 0) {
        handle(SIGSYS, on_trap, 0);
        signal(SIGUSR1, first_handler);
        if (forbids_opening)
            forbid(SYS_openat, SECCOMP_RET_KILL_PROCESS);
        forbid(number, verdict);
        _exit(make_call(number) == -1 && errno == EDOM && one_add(1, 2) == 3 ? 0 : 1);
    }
    bool kills = verdict == SECCOMP_RET_KILL_PROCESS || verdict == SECCOMP_RET_KILL_THREAD;
    printf("call %ld, verdict %x\n", number, verdict);
    fflush(stdout);
    CHECK(wait_for(child) == (kills ? 128 + SIGSYS : 0));
}

static long die_in_a_hook(UNUSED long unused)
{
    forbid(SYS_rt_sigaction, SECCOMP_RET_KILL_THREAD);
    return (long)signal(SIGUSR1, first_handler);
}

// What the kernel rejects natively, it still does.
static void try_bad_filters(void)
{
    struct sock_filter allow = BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
    struct sock_filter overshoots[] = {BPF_STMT(BPF_JMP | BPF_JA, 1), BPF_STMT(BPF_RET, 0)};
    struct sock_filter unended[] = {allow, BPF_STMT(BPF_LD | BPF_IMM, SECCOMP_RET_ALLOW)};
    CHECK(install(overshoots, 2) == -1 && errno == EINVAL);
    CHECK(install(unended, 2) == -1 && errno == EINVAL);
    CHECK(install(&allow, 0) == -1 && errno == EINVAL);
    CHECK(install((struct sock_filter *)8, 1) == -1 && errno == EFAULT);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL) == -1 && errno == EFAULT);
}

static int install_odd_filter(bool is_long)
{
    static struct sock_filter steps[BPF_MAXINSNS];
    long count = is_long ? BPF_MAXINSNS : 2;
    if (!is_long)
        steps[0] = (struct sock_filter)BPF_STMT(BPF_LD | BPF_ABS,
                                                offsetof(struct seccomp_data, instruction_pointer));
    steps[count - 1] = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
    return install(steps, count) != 0;
}

int main(int count, char **words)
{
    const long calls[] = {SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_sigaltstack, SYS_clone,
                          SYS_execve,       SYS_prlimit64,      SYS_mmap,        SYS_madvise,
                          SYS_mincore,      SYS_munmap,         SYS_gettid,      SYS_pkey_mprotect};
    const uint32_t verdicts[] = {SECCOMP_RET_ERRNO | EDOM, SECCOMP_RET_TRAP | EDOM,
                                 SECCOMP_RET_KILL_THREAD, SECCOMP_RET_KILL_PROCESS};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    if (count > 1)
        return install_odd_filter(strcmp(words[1], "long") == 0);
    try_bad_filters();
    for (int verdict = 0; verdict < COUNT(verdicts); verdict++) {
        for (int call = 0; call < COUNT(calls); call++)
            try_call(calls[call], verdicts[verdict], false);
        try_call(SYS_execve, verdicts[verdict], true);
    }
    // The thread leaves no lock held.
    join_thread(start_thread(die_in_a_hook, 0));
    CHECK(signal(SIGUSR1, first_handler) == SIG_DFL);
}
#endif
