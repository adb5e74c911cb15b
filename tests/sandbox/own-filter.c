// main ROUTE WORK: installs by that route a filter that kills for all but what glibc needs for the
// work, and then does it.
#include "tests/support/harness.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#if IN_PLUGIN
long plugin_twice(long value)
{
    return 2 * value;
}
#endif

#if IN_MAIN
#define MOST_CALLS 64
#define THREADS "clone clone3 rt_sigaction rt_sigprocmask rseq set_robust_list futex madvise exit "
#define LOADING "openat read newfstatat fstat close getcwd "

static pthread_barrier_t installed;

static void install(const char *route, const char *more)
{
    char list[1024], *names = list;
    snprintf(list, sizeof list, "%swrite brk mmap mprotect munmap getrandom exit_group", more);
    scmp_filter_ctx library = seccomp_init(SCMP_ACT_KILL_PROCESS);
    struct sock_filter steps[2 * MOST_CALLS] = {BPF_STMT(BPF_LD | BPF_ABS, 0)}, *next = steps + 1;
    for (const char *name; (name = strsep(&names, " "));) {
        int number = seccomp_syscall_resolve_name(name);
        CHECK(seccomp_rule_add(library, SCMP_ACT_ALLOW, number, 0) == 0);
        *next++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, number, 0, 1);
        *next++ = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
    }
    // This verdict is computed, and libseccomp's are constants.
    *next++ = (struct sock_filter)BPF_STMT(BPF_LD | BPF_IMM, SECCOMP_RET_KILL_PROCESS);
    *next++ = (struct sock_filter)BPF_STMT(BPF_RET | BPF_A, 0);
    struct sock_fprog filter = {next - steps, steps};

    long result = SYS_seccomp;
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    if (strcmp(route, "prctl") == 0)
        result = prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
    else if (strcmp(route, "libseccomp") == 0)
        result = seccomp_load(library);
    else if (strcmp(route, "instruction") == 0)
        __asm__ volatile("syscall"
                         : "+a"(result)
                         : "D"((long)SECCOMP_SET_MODE_FILTER), "S"(0L), "d"(&filter)
                         : "rcx", "r11", "memory");
    else
        result = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                         strcmp(route, "tsync") == 0 ? SECCOMP_FILTER_FLAG_TSYNC : 0, &filter);
    CHECK(result == 0);
}

// The first crossings make stacks. The frees would fill a quarantine several times.
static long cross_and_allocate(long rounds)
{
    CHECK(one_add(1, 2) == 3 && two_call(twice, 4) == 8);
    for (long i = 0; i < rounds; i++) {
        char *block = malloc(2000 + i % 2000);
        OPAQUE(block);
        *block = 1;
        free(block);
    }
    return rounds;
}

static long after_installing(long rounds)
{
    pthread_barrier_wait(&installed);
    return cross_and_allocate(rounds);
}

static void in_threads(void)
{
    pthread_t thread = start_thread(cross_and_allocate, 2000);
    CHECK(cross_and_allocate(2000) == join_thread(thread));
}

static ucontext_t home;

static long leave_coroutine(long value)
{
    setcontext(&home);
    return value;
}

static void coroutine(void)
{
    two_call(leave_coroutine, 0);
}

// Each is dropped with a crossing open, and its context must be found and used again.
static void drop_coroutines(void)
{
    static char stack[64 * KIB];
    for (int i = 0; i < 300; i++) {
        ucontext_t context;
        make_coroutine(&context, coroutine, stack, sizeof stack, NULL);
        swapcontext(&home, &context);
    }
}

int main(int count, char **words)
{
    CHECK(count == 3);
    const char *route = words[1], *work = words[2];
    if (strcmp(work, "threads") == 0) {
        pthread_barrier_init(&installed, NULL, 2);
        pthread_t older = start_thread(after_installing, 100);
        install(route, THREADS);
        pthread_barrier_wait(&installed);
        join_thread(older);
        in_threads();
    } else if (strcmp(work, "fork") == 0) {
        install(route, THREADS "wait4 ");
        pid_t child = fork();
        if (child == 0) {
            in_threads();
            _exit(0);
        }
        CHECK(wait_for(child) == 0);
        if ((child = fork()) == 0)
            *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
        CHECK(child && wait_for(child) == 128 + SIGSEGV);
    } else if (strcmp(work, "coroutines") == 0) {
        install(route, "rt_sigprocmask ");
        drop_coroutines();
    } else if (strcmp(work, "dlopen") == 0) {
        install(route, LOADING);
        void *plugin = open_plugin();
        CHECK(((callback_fn *)look_up(plugin, "plugin_twice"))(4) == 8 && dlclose(plugin) == 0);
    } else if (strcmp(work, "exec") == 0) {
        install(route, LOADING "execve access arch_prctl pread64 set_tid_address set_robust_list "
                               "rseq prlimit64 readlink readlinkat ");
        execl(words[0], words[0], route, "inherited", NULL);
        return 1;
    } else {
        if (strcmp(work, "inherited") != 0)
            install(route, "");
        cross_and_allocate(4000);
    }
    CHECK(write(STDOUT_FILENO, "ok\n", 3) == 3);
}
#endif
