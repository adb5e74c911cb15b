/* What the protected heap needs to know about x86-64. */
#ifndef ARCH_HEAP_MACHINE_H
#define ARCH_HEAP_MACHINE_H

#include "machine.h"

/* Language runtimes keep tags in the bits above these. */
#define POINTER_MASK ((1UL << 48) - 1)

#define SYSCALL_INSTRUCTION_BYTES 2
#define CACHE_LINE_BYTES 64UL

/* Below these, starting a string instruction costs more than a loop of words, or of vectors. */
#define STRING_INSTRUCTION_BYTES 192
#define VECTOR_LOOP_BYTES 1024

/* Both work on whole pairs of words, so they go on to the next multiple of 16 bytes. */
static inline void arch_zero(uintptr_t start, size_t size)
{
    uintptr_t end = start + align_up(size, 16);
    uint64_t kept[2];
    if (size > VECTOR_LOOP_BYTES) {
        size = end - start;
        __asm__ volatile("rep stosb" : "+D"(start), "+c"(size) : "a"(0) : "memory");
    } else if (size >= 64) {
        /* The last round may overlap the one before. The caller may have a value in the register.
         */
        __asm__ volatile("   movups %%xmm15, %[kept]; xorps %%xmm15, %%xmm15\n"
                         "1: .irp at, 0, 16, 32, 48; movups %%xmm15, \\at(%[start]); .endr\n"
                         "   add $64, %[start]; cmp %[last], %[start]; jb 1b\n"
                         "   .irp at, 0, 16, 32, 48; movups %%xmm15, \\at(%[last]); .endr\n"
                         "   movups %[kept], %%xmm15"
                         : [start] "+&r"(start), [kept] "=m"(kept)
                         : [last] "r"(end - 64)
                         : "memory", "cc");
    } else {
        for (volatile uint64_t *word = (uint64_t *)start; (uintptr_t)word < end; word += 2)
            word[0] = 0, word[1] = 0;
    }
}

static inline void arch_copy(uintptr_t to, uintptr_t from, size_t size)
{
    if (size >= STRING_INSTRUCTION_BYTES) {
        size = align_up(size, 16);
        __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
    }
    for (size_t at = 0; at < size; at += 16)
        __builtin_memcpy((void *)(to + at), (const void *)(from + at), 16);
}

/* Atomic against a signal handler, but not against another thread. */
static inline bool arch_swap_locally(uint64_t *place, uint64_t expected, uint64_t wanted)
{
    bool swapped;
    __asm__ volatile("cmpxchg %3, %1"
                     : "=@ccz"(swapped), "+m"(*place), "+a"(expected)
                     : "r"(wanted)
                     : "memory");
    return swapped;
}

struct attempt {
    uintptr_t result;
    bool is_done;
};
/* `sp` is at the return address, and `fp` is the caller's frame pointer. */
typedef struct attempt attempt_function(uintptr_t first, uintptr_t second, uintptr_t sp,
                                        uintptr_t fp);

/* Defines a function of two arguments that goes on to `otherwise` if `attempt` is not done. */
#define ARCH_ATTEMPTING_FUNCTION(name, attempt, otherwise)                                         \
    static __attribute__((naked)) void name(void)                                                  \
    {                                                                                              \
        __asm__("mov %rsp, %rdx; mov %rbp, %rcx; sub $24, %rsp; .cfi_adjust_cfa_offset 24\n"       \
                "mov %rdi, (%rsp); mov %rsi, 8(%rsp); call " #attempt "\n"                         \
                "mov (%rsp), %rdi; mov 8(%rsp), %rsi; add $24, %rsp; .cfi_adjust_cfa_offset -24\n" \
                "test %dl, %dl; jz " #otherwise "; ret");                                          \
    }

struct vectors {
    struct _libc_xmmreg registers[16];
};

static inline void arch_save_vectors(struct vectors *to)
{
    __asm__ volatile(".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
                     "movups %%xmm\\n, 16 * \\n(%1)\n"
                     ".endr"
                     : "=m"(*to)
                     : "r"(to));
}

static inline long ucontext_syscall_argument(const ucontext_t *context, int index)
{
    const int places[] = {REG_RDI, REG_RSI, REG_RDX, REG_R10, REG_R8, REG_R9};
    return context->uc_mcontext.gregs[places[index]];
}

/* Whether a signal has just made a system call fail. `syscall` leaves the next address in rcx. */
static inline bool ucontext_call_was_interrupted(const ucontext_t *context)
{
    const greg_t *registers = context->uc_mcontext.gregs;
    return registers[REG_RAX] == -EINTR && registers[REG_RCX] == registers[REG_RIP];
}

/* The number of the system call that ends at `pc`, if the instruction before it says; else -1. */
static inline long arch_syscall_number_before(uintptr_t pc)
{
    const uint8_t move_to_eax = 0xb8;
    const uint8_t *move = (const uint8_t *)pc - SYSCALL_INSTRUCTION_BYTES - 5;
    bool is_on_same_page = (pc - 1) / PAGE_BYTES == (uintptr_t)move / PAGE_BYTES;
    return is_on_same_page && move[0] == move_to_eax && !move[3] && !move[4]
               ? move[1] | move[2] << 8
               : -1;
}

static inline void ucontext_repeat_call(ucontext_t *context, long number)
{
    *ucontext_result(context) = number;
    *ucontext_pc(context) -= SYSCALL_INSTRUCTION_BYTES;
}

/* Lets a signal handler stop a system call that is about to be made, as well as one under way. */
struct cancellation {
    uintptr_t is_wanted;
    uintptr_t test, end; /* Of the instructions in between. */
};

/* Makes system call `number` with the arguments in `context`. */
static inline long arch_cancellable_call(struct cancellation *cancellation, long number,
                                         const ucontext_t *context)
{
    const greg_t *from = context->uc_mcontext.gregs;
    register long r10 __asm__("r10") = from[REG_R10];
    register long r8 __asm__("r8") = from[REG_R8];
    register long r9 __asm__("r9") = from[REG_R9];
    __asm__ volatile("   lea 2f(%%rip), %%rcx; mov %%rcx, 16(%[state])\n"
                     "   lea 1f(%%rip), %%rcx; mov %%rcx, 8(%[state])\n"
                     "1: cmpq $0, (%[state]); je 3f\n"
                     "   mov %[interrupted], %%rax; jmp 2f\n"
                     "3: syscall\n"
                     "2:"
                     : "+a"(number)
                     : [state] "b"(cancellation), [interrupted] "i"(-EINTR), "D"(from[REG_RDI]),
                       "S"(from[REG_RSI]), "d"(from[REG_RDX]), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory", "cc");
    return number;
}

static inline void arch_cancel_call(struct cancellation *cancellation, ucontext_t *interrupted)
{
    uintptr_t *pc = ucontext_pc(interrupted);
    cancellation->is_wanted = true;
    if (*pc >= cancellation->test && *pc < cancellation->end)
        *pc = cancellation->test;
}

#endif
