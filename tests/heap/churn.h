#pragma once

#include "tests/support/harness.h"

// A sweep takes this for no pointer.
#define HIDE(pointer) (~(uintptr_t)(pointer))

// With CLOISON_HEAP_COLORS=2048, each heap sweeps at least `sweeps` times.
static inline void churn(int sweeps)
{
    for (int i = 0; i < sweeps * 4700; i++)
        free(malloc(900));
}

static inline bool is_filled(const char *bytes, int byte, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i] != (char)byte)
            return false;
    return true;
}

static inline pthread_t run_thread(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, function, argument) == 0);
    return thread;
}

static inline int status_of(pid_t child)
{
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
