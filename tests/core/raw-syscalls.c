#include "tests/support/harness.h"

#include <sched.h>
#include <sys/syscall.h>

#if IN_MAIN
struct raw_action {
    handler_fn *handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};
typedef long sigaction_fn(int, const struct raw_action *, struct raw_action *);

long on_stack(long (*function)(void), void *top);
__attribute__((returns_twice)) long raw(long number, long a, long b, long c, long d);
sigaction_fn by_join, by_exchange, after_zero;
void restorer(void), described_restorer(void);
extern sigaction_fn *by_pointer;
extern const unsigned char constants[];

// What Go leaves at the least.
#define ROOM 600
#define HAS_RESTORER 0x04000000
#define UNTOUCHED 0x5a

static volatile long handled;
static long spawn_flags;

static void on_signal(UNUSED int number, UNUSED siginfo_t *info, UNUSED void *context)
{
    handled = one_add(handled, 1);
}

static long ask_pid(void)
{
    return raw(SYS_getpid, 0, 0, 0, 0);
}

// The child resets a handler and a mask, and executes this program.
static long spawn(void)
{
    static const struct raw_action reset;
    static const uint64_t none;
    static char *arguments[] = {"./main", "child", NULL};
    long child = raw(SYS_clone, spawn_flags | SIGCHLD, 0, 0, 0);
    if (child == 0) {
        raw(SYS_rt_sigaction, SIGUSR1, (long)&reset, 0, sizeof none);
        raw(SYS_rt_sigprocmask, SIG_SETMASK, (long)&none, 0, sizeof none);
        raw(SYS_execve, (long)arguments[0], (long)arguments, (long)environ, 0);
        raw(SYS_exit, 1, 0, 0, 0);
    }
    return child;
}

static long signal_self(void)
{
    return raw(SYS_kill, ask_pid(), SIGUSR2, 0, 0);
}

// Signals have a stack of their own, as in Go.
static long on_small_stack(long (*function)(void))
{
    static char below[16 * KIB + ROOM + 8] __attribute__((aligned(16)));
    memset(below, UNTOUCHED, sizeof below);
    long result = on_stack(function, below + sizeof below);
    for (long i = 0; i < 16 * KIB; i++)
        CHECK(below[i] == UNTOUCHED);
    return result;
}

int main(int count, UNUSED char **arguments)
{
    if (count > 1)
        return stacks_are_separate() == under_cloison() ? 42 : 1;
    static char signal_stack[64 * KIB];
    use_alternate_stack(signal_stack, sizeof signal_stack);
    handle(SIGUSR1, on_signal, SA_ONSTACK);

    // A call that went unseen would be told of the runtime's handler.
    sigaction_fn *ways[] = {by_pointer, by_join, by_exchange, after_zero};
    for (int i = 0; i < COUNT(ways); i++) {
        struct raw_action action = {0};
        CHECK(ways[i](SIGUSR1, NULL, &action) == 0 && action.handler == on_signal);
    }

    CHECK(on_small_stack(ask_pid) == getpid());
    const long kinds[] = {CLONE_VM | CLONE_VFORK, 0, CLONE_VM | CLONE_VFORK};
    for (int i = 0; i < COUNT(kinds); i++) {
        spawn_flags = kinds[i];
        CHECK(wait_for((pid_t)on_small_stack(spawn)) == 42);
        CHECK(wait_for((pid_t)spawn()) == 42);
        raise(SIGUSR1);
        CHECK(handled == i + 1);
    }

    // This handler has no stack of its own, and finds the runtime in the middle of the call.
    static char roomy[256 * KIB] __attribute__((aligned(16)));
    handle(SIGUSR2, on_signal, 0);
    CHECK(on_stack(signal_self, roomy + sizeof roomy) == 0 && handled == COUNT(kinds) + 1);

    void (*restorers[])(void) = {restorer, described_restorer};
    for (int i = 0; i < COUNT(restorers); i++) {
        struct raw_action action = {on_signal, HAS_RESTORER, restorers[i], 0};
        handled = 0;
        CHECK(by_join(SIGUSR2, &action, NULL) == 0 && raise(SIGUSR2) == 0 && handled == 1);
    }

    for (int i = 0; i < 24; i++)
        printf("%02x", constants[i]);
}
#endif
