// What every test program includes. See ways.sh for how one source becomes several objects.
#pragma once

#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

// Linters choose no part, and so see them all.
#if !IN_MAIN && !IN_ONE && !IN_TWO && !IN_PLUGIN
#define IN_MAIN 1
#define IN_ONE 1
#define IN_TWO 1
#define IN_PLUGIN 1
#endif

#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))
#define COUNT(array) ((long)(sizeof(array) / sizeof((array)[0])))
#define NOINLINE __attribute__((noinline))
#define NORETURN __attribute__((noreturn))
#define UNUSED __attribute__((unused))
#define KIB 1024L
#define MIB (1024 * KIB)
// After a call, stops the compiler from making it a tail call.
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")
// Makes the compiler forget what it knows of a variable, and keep what it points to.
#define OPAQUE(variable) __asm__ volatile("" : "+r"(variable) : : "memory")
#define STACK_ADDRESS() ((uintptr_t)__builtin_frame_address(0))

#ifdef __cplusplus
extern "C" {
#endif

typedef long callback_fn(long);
typedef void handler_fn(int, siginfo_t *, void *);

// relay.c: the same four in each library. NAME_call returns callback(argument), from a frame
// that it checks for damage; NAME_use_stack touches that many bytes of stack.
long one_add(long a, long b);
long one_call(callback_fn *callback, long argument);
long one_use_stack(long bytes);
uintptr_t one_stack(void);
long two_add(long a, long b);
long two_call(callback_fn *callback, long argument);
long two_use_stack(long bytes);
uintptr_t two_stack(void);
// Calls back by way of libone and then libtwo.
long through_both(callback_fn *callback, long argument);

// probes.c: for the program only.
bool under_cloison(void);
// Makes one crossing, to libone.
bool stacks_are_separate(void);
// Changes if either library's next call would start elsewhere on its stack. Compare results from
// one frame. Makes one crossing to each library.
uintptr_t stack_tops(void);
// Returns callback(argument), which must leave the callee-saved registers as they were.
long call_with_marked_registers(callback_fn *callback, long argument);
// A numeric line of /proc/self/status, such as "VmSize" (in KiB) or "Threads".
long process_status(const char *field);
long count_mappings(void);
bool is_readable(uintptr_t address);
void handle(int signal_number, handler_fn *handler, int flags);
bool is_blocked(int signal_number);
void use_alternate_stack(void *base, size_t size);
// Sends SIGALRM that often; 0 stops it.
void set_timer(long microseconds);
pthread_t start_thread(callback_fn *body, long argument);
long join_thread(pthread_t thread);
// The child's exit status, or 128 plus the signal that ended it.
int wait_for(pid_t child);
void *open_plugin(void);
void *look_up(void *library, const char *name);
void make_coroutine(ucontext_t *context, void (*body)(void), void *stack, size_t size,
                    ucontext_t *link);

#ifdef __cplusplus
}
#endif

NORETURN static inline void check_failed(const char *file, int line, const char *condition)
{
    dprintf(STDERR_FILENO, "%s:%d: false: %s\n", strrchr(file, '/') + 1, line, condition);
    _exit(1);
}

static inline long use_stack(long bytes)
{
    volatile char *area = (volatile char *)alloca(bytes);
    // Every word near the top, where it would harm a frame that should not be there.
    for (long at = bytes - 1; at >= 0; at -= at > bytes - 2 * KIB ? 8 : KIB)
        area[at] = 1;
    return bytes;
}

static inline uintptr_t distance(uintptr_t a, uintptr_t b)
{
    return a > b ? a - b : b - a;
}

NORETURN static inline long wait_forever(UNUSED long unused)
{
    for (;;)
        pause();
}

// A callback for when any will do.
static inline long twice(long value)
{
    return 2 * value;
}
