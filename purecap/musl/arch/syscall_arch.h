/* A system call's arguments are capabilities, and system_calls.c answers it. */
#include <stdint.h>

#define __SYSCALL_LL_E(x) (x)
#define __SYSCALL_LL_O(x) (x)
#define __scc(x) ((uintptr_t)(x))

typedef uintptr_t syscall_arg_t;

__attribute__((visibility("hidden"))) long __syscall6(long number, uintptr_t a, uintptr_t b,
                                                      uintptr_t c, uintptr_t d, uintptr_t e,
                                                      uintptr_t f);

static inline long __syscall5(long number, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d,
                              uintptr_t e)
{
    return __syscall6(number, a, b, c, d, e, 0);
}

static inline long __syscall4(long number, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d)
{
    return __syscall5(number, a, b, c, d, 0);
}

static inline long __syscall3(long number, uintptr_t a, uintptr_t b, uintptr_t c)
{
    return __syscall4(number, a, b, c, 0);
}

static inline long __syscall2(long number, uintptr_t a, uintptr_t b)
{
    return __syscall3(number, a, b, 0);
}

static inline long __syscall1(long number, uintptr_t a)
{
    return __syscall2(number, a, 0);
}

static inline long __syscall0(long number)
{
    return __syscall1(number, 0);
}

#define IPC_64 0
