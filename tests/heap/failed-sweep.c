#include "tests/heap/churn.h"

#include <sys/resource.h>
#include <sys/syscall.h>

static volatile bool is_deaf;

static void *block_every_signal(UNUSED void *argument)
{
    uint64_t all = ~0UL;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, NULL, sizeof all);
    for (is_deaf = true; is_deaf;)
        ;
    return NULL;
}

static bool is_reused(uintptr_t hidden, int attempts)
{
    while (attempts--) {
        char *block = malloc(900);
        bool found = HIDE(block) == hidden;
        free(block);
        if (found)
            return true;
    }
    return false;
}

int main(UNUSED int count, char **arguments)
{
    static uintptr_t hidden;
    struct rlimit files, none;
    getrlimit(RLIMIT_NOFILE, &files);
    none = (struct rlimit){0, files.rlim_max};
    if (strcmp(arguments[1], "thread") == 0)
        for (run_thread(block_every_signal, NULL); !is_deaf;)
            sched_yield();
    else
        setrlimit(RLIMIT_NOFILE, &none);
    for (int i = 0; i < 100; i++) {
        char *block = malloc(900);
        hidden = i == 50 ? HIDE(block) : hidden;
        free(block);
    }
    CHECK(!is_reused(hidden, 1900));
    is_deaf = false;
    setrlimit(RLIMIT_NOFILE, &files);
    CHECK(is_reused(hidden, 20000));
}
