/* What x86-64 Linux and its ELF ABI fix: how to call the kernel, and what a program looks like. */
#ifndef BASE_X86_64_KERNEL_H
#define BASE_X86_64_KERNEL_H

#include <elf.h>
#include <stdint.h>

#include "marks.h"

#define ARCH_NAME "x86-64"
#define ARCH_ELF_MACHINE EM_X86_64
#define ARCH_AUDIT_NAME 0xc000003eU /* AUDIT_ARCH_X86_64 */
#define ARCH_LOADER_NAME "ld-linux-x86-64.so.2"
#define PAGE_BYTES 4096UL
#define HUGE_PAGE_BYTES (2UL << 20)
#define ADDRESS_BITS 47

#define KERNEL_SA_RESTORER 0x04000000UL

struct kernel_sigaction {
    uintptr_t handler;
    unsigned long flags;
    uintptr_t restorer;
    uint64_t mask;
};

/* Returns what the kernel does: a negated errno on failure. */
static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

/* The same with a mark, which leaves half of the last argument. */
static inline long arch_marked_syscall(long mark, long number, long a, long b, long c, long d,
                                       long e, uint32_t f)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = mark << 32 | f;
    __asm__ volatile("lea 1f(%%rip), %%rcx; shl $32, %%rcx; add %%rcx, %%r9; syscall; 1:"
                     : "+a"(number), "+r"(r9)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8)
                     : "rcx", "r11", "memory", "cc");
    return number;
}

/*
 * Runs `function` on `stack_top` in a child that shares our memory, and waits until the child
 * exits or executes a program. The child exits with what `function` returns.
 */
long arch_vfork_onto(void *stack_top, int (*function)(void *), void *argument, int exit_signal);

#endif
