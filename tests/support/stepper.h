// Delivers a signal at each instruction of a piece of code, one forked child for each.
#pragma once

#include "tests/support/harness.h"

#include <stddef.h>
#include <sys/ptrace.h>
#include <sys/user.h>

#define MOST_STEPS 50000
#define INT3 0xcc

static volatile long steps_have_ended;

// The child calls these around the code.
static inline void start_steps(void)
{
    __asm__ volatile("int3" ::: "memory");
}

static inline void end_steps(void)
{
    steps_have_ended = true;
}

// Returns where the child stopped. Under protection keys, the runtime has signals of its own.
static inline long await_trap(pid_t child, bool is_stepping)
{
    for (siginfo_t info;;) {
        int status;
        CHECK(waitpid(child, &status, 0) == child && WIFSTOPPED(status));
        CHECK(ptrace(PTRACE_GETSIGINFO, child, 0, &info) == 0);
        if (info.si_signo == SIGTRAP && (is_stepping || info.si_code == SI_KERNEL))
            break;
        CHECK(ptrace(is_stepping ? PTRACE_SINGLESTEP : PTRACE_CONT, child, 0, info.si_signo) == 0);
    }
    return ptrace(PTRACE_PEEKUSER, child, offsetof(struct user_regs_struct, rip), 0);
}

static inline long step(pid_t child)
{
    CHECK(ptrace(PTRACE_SINGLESTEP, child, 0, 0) == 0);
    return await_trap(child, true);
}

// Stepping that far in every child would take quadratic time.
static inline void run_to(pid_t child, long address)
{
    long code = ptrace(PTRACE_PEEKTEXT, child, address, 0);
    CHECK(ptrace(PTRACE_POKETEXT, child, address, (code & ~0xffL) | INT3) == 0);
    CHECK(ptrace(PTRACE_CONT, child, 0, 0) == 0 && await_trap(child, false) == address + 1);
    CHECK(ptrace(PTRACE_POKETEXT, child, address, code) == 0);
    CHECK(ptrace(PTRACE_POKEUSER, child, offsetof(struct user_regs_struct, rip), address) == 0);
}

static inline pid_t start_child(void (*body)(void), long *first_address)
{
    pid_t child = fork();
    if (child == 0) {
        CHECK(ptrace(PTRACE_TRACEME, 0, 0, 0) == 0);
        body();
        _exit(0);
    }
    *first_address = await_trap(child, false);
    return child;
}

// Single-steps a child from start_steps to end_steps, and returns the number of instructions.
static inline long record_path(void (*body)(void), long *path)
{
    pid_t child = start_child(body, &path[0]);
    long steps = 0;
    while (!ptrace(PTRACE_PEEKDATA, child, &steps_have_ended, 0)) {
        CHECK(++steps < MOST_STEPS);
        path[steps] = step(child);
    }
    CHECK(kill(child, SIGKILL) == 0 && wait_for(child) == 128 + SIGKILL);
    return steps;
}

// Stops the child at path[last], passing each earlier visit to that address.
static inline void advance(pid_t child, const long *path, long last)
{
    long at = 0;
    for (long visit = 0; visit <= last; visit++) {
        if (path[visit] != path[last])
            continue;
        if (at < visit && path[at] == path[last])
            CHECK(step(child) == path[++at]);
        if (at < visit)
            run_to(child, path[at = visit]);
    }
}

// A loop's later rounds show nothing that its first few do not.
static inline bool is_well_trodden(const long *path, long last)
{
    long visits = 0;
    for (long at = 0; at < last; at++)
        visits += path[at] == path[last];
    return visits >= 4;
}

// Every child must exit with 0. Returns the length of the path.
static inline long signal_each_instruction(void (*body)(void), int signal_number)
{
    static long path[MOST_STEPS];
    long steps = record_path(body, path), start;
    for (long last = 0; last < steps; last++) {
        if (is_well_trodden(path, last))
            continue;
        pid_t child = start_child(body, &start);
        advance(child, path, last);
        CHECK(ptrace(PTRACE_DETACH, child, 0, signal_number) == 0);
        int status = wait_for(child);
        Dl_info place = {};
        if (status != 0 && dladdr((void *)path[last], &place) >= 0)
            dprintf(STDERR_FILENO, "status %d after a signal at step %ld of %ld: %s+%#lx\n", status,
                    last, steps, place.dli_fname ?: "no object",
                    path[last] - (long)place.dli_fbase);
        CHECK(status == 0);
    }
    return steps;
}
