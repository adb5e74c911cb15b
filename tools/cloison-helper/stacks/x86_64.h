/* The registers that unwinding follows on x86-64, by their DWARF numbers. */
#ifndef STACKS_X86_64_H
#define STACKS_X86_64_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

enum {
    CPU_FRAME_POINTER = 6,
    CPU_SP = 7,
    CPU_PC = 16,
    CPU_REGISTER_COUNT
};

/* The trusted frame of a crossing that is returning. */
#define CPU_TRUSTED_FRAME CPU_FRAME_POINTER
#define RETURN_ADDRESS_BYTES 8

struct cpu {
    uint64_t values[CPU_REGISTER_COUNT];
    bool is_interrupted; /* If not, the pc follows a call. */
};

/* As in struct saved_registers, whose first two words are a frame pointer's record. */
typedef uint64_t saved_words[7];
#define FRAME_RECORD_BYTES 16

static inline struct cpu cpu_from_saved(const saved_words saved, uint64_t sp)
{
    static const int order[] = {CPU_FRAME_POINTER, CPU_PC, 3, 12, 13, 14, 15};
    struct cpu cpu = {.values[CPU_SP] = sp};
    for (size_t i = 0; i < sizeof order / sizeof *order; i++)
        cpu.values[order[i]] = saved[i];
    return cpu;
}

static inline struct cpu cpu_from_signal(const mcontext_t *context)
{
    static const int order[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    struct cpu cpu = {.is_interrupted = true};
    for (size_t i = 0; i < CPU_REGISTER_COUNT; i++)
        cpu.values[i] = (uint64_t)context->gregs[order[i]];
    return cpu;
}

#endif
