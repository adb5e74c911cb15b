#include "tests/support/harness.h"

#include <linux/sched.h>
#include <sys/syscall.h>

#if IN_MAIN
static void on_signal(UNUSED int number, UNUSED siginfo_t *info, UNUSED void *context)
{
}

static void (*action_of(int number))(int)
{
    struct sigaction action;
    CHECK(sigaction(number, NULL, &action) == 0);
    return action.sa_handler;
}

// Under the filter, each system call here raises SIGSYS.
static long check_child(UNUSED long unused)
{
    CHECK(getppid() > 0);
    CHECK(action_of(SIGUSR1) == SIG_DFL && action_of(SIGSYS) == SIG_DFL);
    CHECK(action_of(SIGUSR2) == SIG_IGN && action_of(SIGILL) == SIG_IGN);
    CHECK(kill(getpid(), SIGILL) == 0);
    _exit(42);
}

NORETURN static void start_child(void)
{
    _exit((int)one_call(check_child, 0));
}

static pid_t clone_clearing(uint64_t flags)
{
    static char stack[256 * KIB] __attribute__((aligned(16)));
    struct clone_args request = {.flags = flags | CLONE_CLEAR_SIGHAND, .exit_signal = SIGCHLD};
    if (flags & CLONE_VM) {
        request.stack = (uintptr_t)stack;
        request.stack_size = sizeof stack;
    }
    long result = SYS_clone3;
    __asm__ volatile("syscall; test %%rax, %%rax; jnz 1f; and $-16, %%rsp; call *%%rdx; 1:"
                     : "+a"(result)
                     : "D"(&request), "S"(sizeof request), "d"(start_child)
                     : "rcx", "r11", "memory", "cc");
    return (pid_t)result;
}

int main(void)
{
    handle(SIGUSR1, on_signal, 0);
    handle(SIGSYS, on_signal, 0);
    signal(SIGUSR2, SIG_IGN);
    signal(SIGILL, SIG_IGN);
    CHECK(wait_for(clone_clearing(0)) == 42);
    CHECK(wait_for(clone_clearing(CLONE_VM | CLONE_VFORK)) == 42);
    CHECK((void *)action_of(SIGUSR1) == on_signal && (void *)action_of(SIGSYS) == on_signal);
    CHECK(one_add(1, 2) == 3);
}
#endif
