/* ./main ROUTE [NUMBER]...: libone has the kernel or the runtime do what it may not do itself. */
#include <cloison.h>
#include <fcntl.h>
#include <linux/sched.h>
#include <sys/syscall.h>

#include "tests/support/harness.h"

#define SECRET_BYTES (64 * KIB)

const char *one_try(char **words, char *secret);

#if IN_ONE
static char *target;
static long numbers[4];

static bool by_number(void)
{
    syscall(numbers[0], numbers[1], numbers[2], numbers[3], 0, 0, 0);
    return true;
}

static bool by_doing_without(void)
{
    return syscall(numbers[0], 0, 0, 0, 0, 0, 0) == -1 && errno == ENOSYS;
}

static void ignore(UNUSED int number)
{
}

static bool by_forged_fault(void)
{
    siginfo_t info = {.si_signo = SIGSEGV, .si_code = SEGV_PKUERR};
    signal(SIGSEGV, ignore);
    return syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), SIGSEGV, &info) == 0;
}

static bool by_parent_id(void)
{
    if (syscall(SYS_clone, CLONE_PARENT_SETTID | SIGCHLD, 0, target, 0, 0) == 0)
        _exit(0);
    return true;
}

static bool by_pidfd(void)
{
    struct clone_args arguments = {.flags = CLONE_PIDFD, .pidfd = (uintptr_t)target};
    if (syscall(SYS_clone3, &arguments, sizeof arguments) == 0)
        _exit(0);
    return true;
}

static bool by_signal_stack(void)
{
    struct sigaction action = {.sa_handler = ignore, .sa_flags = SA_ONSTACK};
    return sigaltstack(&(stack_t){target, 0, SECRET_BYTES}, NULL) == 0 &&
           sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0;
}

static bool by_object_file(void)
{
    return open("libtwo.so", O_WRONLY) >= 0;
}

static bool by_program(void)
{
    char *arguments[] = {"echo", "reached", NULL};
    return execv("/bin/echo", arguments);
}

static bool by_false_runtime(void)
{
    return dlopen("./libstdc++.so.99", RTLD_NOW);
}

/* The table of sealed pointers has 32 MiB, but the kernel may join it to its neighbours. */
static bool by_seal_table(void)
{
    char line[256];
    cloison_seal(target);
    for (FILE *maps = fopen("/proc/self/smaps", "r"); fgets(line, sizeof line, maps);) {
        char *end;
        uintptr_t low = strtoul(line, &end, 16),
                  high = *end == '-' ? strtoul(end + 1, &end, 16) : 0;
        bool is_table = high - low - 32 * MIB < 96 * MIB && strncmp(end, " rw", 3) == 0;
        for (; is_table && low < high; low += sizeof target)
            if (*(char *volatile *)low == target)
                return true;
    }
    return false;
}

const char *one_try(char **words, char *secret)
{
    static const struct {
        const char *name;
        bool (*take)(void);
    } routes[] = {
#define ROUTE(name) {#name, by_##name}
        ROUTE(number),       ROUTE(forged_fault),  ROUTE(parent_id), ROUTE(pidfd),
        ROUTE(signal_stack), ROUTE(object_file),   ROUTE(program),   ROUTE(false_runtime),
        ROUTE(seal_table),   ROUTE(doing_without),
    };
    target = secret;
    for (int i = 0; words[i + 1]; i++)
        numbers[i] = strtol(words[i + 1], NULL, 0);
    size_t i = 0;
    while (strcmp(routes[i].name, words[0]) != 0)
        i++;
    return routes[i].take() ? "reached" : "failed";
}
#endif

#if IN_MAIN
int main(int count, char **words)
{
    static char secret[SECRET_BYTES];
    CHECK(count >= 2);
    puts(one_try(words + 1, secret));
}
#endif
