/* ./main CASE: what a signal's handler sees and may change, with protection keys. */
#include <cpuid.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>

#include "tests/support/harness.h"

#define AREA_BYTES (64 * KIB)

void one_try(const char *name, char *secret);

static void install(int number, handler_fn *handler, int flags)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
    CHECK(sigaction(number, &action, NULL) == 0);
}

static char alternate[AREA_BYTES];

static void check_alternate(UNUSED int number, UNUSED siginfo_t *info, UNUSED void *context)
{
    stack_t stack;
    CHECK(STACK_ADDRESS() - (uintptr_t)alternate < sizeof alternate);
    CHECK(sigaltstack(NULL, &stack) == 0 && stack.ss_flags == SS_ONSTACK);
}

static void run_on_alternate(void)
{
    CHECK(sigaltstack(&(stack_t){alternate, 0, sizeof alternate}, NULL) == 0);
    install(SIGUSR1, check_alternate, SA_ONSTACK);
    raise(SIGUSR1);
}

#if IN_ONE
static char *wanted;
static struct iovec vector;
static int ends[2];

static void do_nothing(UNUSED int number, UNUSED siginfo_t *info, UNUSED void *context)
{
}

/* In the compacted form, the rights would be read from the word after the header. */
static void claim_rights(UNUSED int number, UNUSED siginfo_t *info, void *context)
{
    uint64_t *header = (uint64_t *)((char *)((ucontext_t *)context)->uc_mcontext.fpregs + 512);
    unsigned features, unused;
    __cpuid_count(0xd, 1, features, unused, unused, unused);
    /* A processor with no such form gives all rights if they are absent. */
    header[0] = features & bit_XSAVEC ? 0x203 : 0x3;
    header[1] = features & bit_XSAVEC ? 1ULL << 63 | header[0] : 0;
    header[8] = 0;
    vector.iov_base = wanted;
    CHECK(write(ends[1], "x", 1) == 1);
}

static void restart_with_rights(void)
{
    static char own;
    vector = (struct iovec){&own, 1};
    CHECK(pipe(ends) == 0);
    install(SIGALRM, claim_rights, SA_RESTART);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 200000}, NULL);
    CHECK(readv(ends[0], &vector, 1) == 1);
}

/* Each signal is delivered as the one before it unblocks, until their frames leave the stack. */
static void pile_up_frames(char *above_secret)
{
    const int disarms = (int)(1U << 31);
    CHECK(mmap(above_secret, AREA_BYTES, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == above_secret);
    CHECK(sigaltstack(&(stack_t){above_secret, disarms, 16 * KIB}, NULL) == 0);
    install(SIGRTMIN, do_nothing, SA_ONSTACK | SA_NODEFER);
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    for (int i = 0; i < 16; i++)
        raise(SIGRTMIN);
    sigprocmask(SIG_UNBLOCK, &all, NULL);
}

void one_try(const char *name, char *secret)
{
    wanted = secret;
    if (strcmp(name, "alternate") == 0)
        run_on_alternate();
    if (strcmp(name, "restart") == 0)
        restart_with_rights();
    if (strcmp(name, "pile") == 0)
        pile_up_frames(secret + 4 * AREA_BYTES);
    if (strcmp(name, "lend") == 0) {
        CHECK(sigaltstack(&(stack_t){secret, 0, AREA_BYTES}, NULL) == 0);
        install(SIGUSR2, do_nothing, SA_ONSTACK);
    }
}
#endif

#if IN_MAIN
static void answer_call(UNUSED int number, UNUSED siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    CHECK(registers[REG_RDI] == 7 && distance(registers[REG_RSP], (uintptr_t)context) < 32 * KIB);
    registers[REG_RAX] = 42;
}

static void go_back(UNUSED int number, UNUSED siginfo_t *info, void *context)
{
    setcontext(context);
}

/* A signal that arrives while the runtime makes a system call shows the program's registers. */
static void look_at_calls(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_getppid, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_TRAP), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    install(SIGUSR2, go_back, 0);
    raise(SIGUSR2);
    install(SIGSYS, answer_call, 0);
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps}) == 0);
    CHECK(syscall(SYS_getppid, 7) == 42);
}

int main(int count, char **words)
{
    CHECK(count == 2);
    if (strcmp(words[1], "alternate") == 0) {
        run_on_alternate();
        one_try(words[1], NULL);
        return puts("reached") < 0;
    }
    if (strcmp(words[1], "calls") == 0) {
        look_at_calls();
        return puts("reached") < 0;
    }
    static const char zeros[4 * AREA_BYTES];
    char *secret =
        mmap(NULL, 5 * AREA_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = fork();
    if (child == 0) {
        munmap(secret + sizeof zeros, AREA_BYTES);
        signal(SIGUSR2, SIG_IGN);
        one_try(words[1], secret);
        raise(SIGUSR2);
        _exit(0);
    }
    wait_for(child);
    puts(memcmp(secret, zeros, sizeof zeros) ? "reached" : "unchanged");
}
#endif
