#include "tests/support/harness.h"

#include <sys/syscall.h>

long one_handlers_run(void);

#if IN_ONE
static long handlers_run;

static void on_fork(void)
{
    handlers_run = two_add(handlers_run, 1);
}

__attribute__((constructor)) static void start(void)
{
    pthread_atfork(on_fork, on_fork, on_fork);
}

long one_handlers_run(void)
{
    return handlers_run;
}
#endif

#if IN_MAIN
enum kind {
    WITH_HANDLERS,
    WITHOUT_HANDLERS,
    SYSTEM_CALL
};

static long split(long kind)
{
    return kind == WITH_HANDLERS ? fork() : kind == WITHOUT_HANDLERS ? _Fork() : syscall(SYS_fork);
}

static long cross(long value)
{
    return through_both(twice, value);
}

static long fork_and_wait(long kind)
{
    uintptr_t tops = stack_tops();
    pid_t child = (pid_t)through_both(split, kind);
    CHECK(stack_tops() == tops);
    if (child == 0) {
        CHECK(stacks_are_separate() == under_cloison() && one_handlers_run() % 2 == 0);
        _exit((int)(kind == WITH_HANDLERS ? join_thread(start_thread(cross, 21)) : cross(21)));
    }
    CHECK(wait_for(child) == 42);
    return 0;
}

int main(void)
{
    for (long kind = WITH_HANDLERS; kind <= SYSTEM_CALL; kind++)
        fork_and_wait(kind);
    join_thread(start_thread(fork_and_wait, WITH_HANDLERS));
    CHECK(one_handlers_run() == 4);
}
#endif
