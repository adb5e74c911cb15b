#include "tools/cheritree/process/x86_64.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

#include "policy/files/memory.h"
#include "tools/lib/analysis/x86_64/decode.h"

/* The kernel's internal errno that restarts a system call, unless a signal handler runs first. */
#define ERESTARTNOHAND 514
#define DEBUG_CONTROL 7

const uint8_t cpu_order[CPU_WORDS] = {5,  4,  1,  2,  8,  9,  0,  3,  6,  7,  10, 11, 12,
                                      13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25,
                                      26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38,
                                      39, 40, 41, 42, 43, 44, 45, 46, 47, 48};

#define REGISTER(name, in_context)                                                                 \
    {                                                                                              \
#name, offsetof(struct user_regs_struct, name), in_context                                 \
    }

static const struct {
    const char *name;
    size_t offset;
    int in_context;
} general[CPU_FIRST_VECTOR] = {
    REGISTER(rax, REG_RAX), REGISTER(rdx, REG_RDX), REGISTER(rcx, REG_RCX), REGISTER(rbx, REG_RBX),
    REGISTER(rsi, REG_RSI), REGISTER(rdi, REG_RDI), REGISTER(rbp, REG_RBP), REGISTER(rsp, REG_RSP),
    REGISTER(r8, REG_R8),   REGISTER(r9, REG_R9),   REGISTER(r10, REG_R10), REGISTER(r11, REG_R11),
    REGISTER(r12, REG_R12), REGISTER(r13, REG_R13), REGISTER(r14, REG_R14), REGISTER(r15, REG_R15),
    REGISTER(rip, REG_RIP)};

char *cpu_register_name(unsigned number)
{
    return number < CPU_FIRST_VECTOR ? policy_format("%s", general[number].name)
                                     : policy_format("xmm%u", (number - CPU_FIRST_VECTOR) / 2);
}

void cpu_take_general(struct cpu *cpu, const struct user_regs_struct *registers)
{
    for (unsigned number = 0; number < CPU_FIRST_VECTOR; number++)
        cpu_set(cpu, number,
                *(const unsigned long long *)((const char *)registers + general[number].offset));
    cpu->thread_pointer = registers->fs_base;
    cpu->context = registers->gs_base;
}

void cpu_take_vectors(struct cpu *cpu, const struct user_fpregs_struct *registers)
{
    memcpy(&cpu->values[CPU_FIRST_VECTOR], registers->xmm_space, sizeof registers->xmm_space);
    cpu->known |= (1ULL << CPU_WORDS) - (1ULL << CPU_FIRST_VECTOR);
}

void cpu_take_interrupted(struct cpu *cpu, const mcontext_t *context)
{
    for (unsigned number = 0; number < CPU_FIRST_VECTOR; number++)
        cpu_set(cpu, number, (uint64_t)context->gregs[general[number].in_context]);
}

void cpu_take_saved(struct cpu *cpu, const uint64_t saved[SAVED_REGISTER_COUNT])
{
    static const uint8_t numbers[SAVED_REGISTER_COUNT] = {
        CPU_FRAME_POINTER, CPU_PC, 3, 12, 13, 14, 15};
    for (size_t i = 0; i < SAVED_REGISTER_COUNT; i++)
        cpu_set(cpu, numbers[i], saved[i]);
}

uint32_t cpu_find_main(const struct elf_object *object)
{
    struct instruction instruction;
    for (uint32_t at = object_entry(object);
         decode(object, at, &instruction) && instruction.flow == FLOW_NEXT; at = instruction.end) {
        const struct form_operand *operands = operands_of(&instruction);
        if (named_register(&instruction, 0) != ZYDIS_REGISTER_RDI)
            continue;
        if (is(&instruction, ZYDIS_MNEMONIC_LEA) && instruction.is_rip_relative)
            return target_of(&instruction);
        if (is(&instruction, ZYDIS_MNEMONIC_MOV) &&
            operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
            return object_address(object, (uint64_t)immediate_of(&instruction));
    }
    return NO_ADDRESS;
}

bool cpu_read(int id, struct cpu *cpu)
{
    struct user_regs_struct registers;
    struct user_fpregs_struct vectors;
    if (ptrace(PTRACE_GETREGS, id, NULL, &registers) != 0 ||
        ptrace(PTRACE_GETFPREGS, id, NULL, &vectors) != 0)
        return false;
    cpu_take_general(cpu, &registers);
    cpu_take_vectors(cpu, &vectors);
    return true;
}

static bool set_debug_register(int id, size_t number, uint64_t value)
{
    size_t offset = offsetof(struct user, u_debugreg) + number * WORD_BYTES;
    return ptrace(PTRACE_POKEUSER, id, offset, value) == 0;
}

bool cpu_set_breakpoints(int id, const uint64_t addresses[BREAKPOINT_COUNT])
{
    uint64_t control = 0;
    for (size_t i = 0; i < BREAKPOINT_COUNT; i++) {
        if (addresses[i] && !set_debug_register(id, i, addresses[i]))
            return false;
        control |= addresses[i] ? 1U << 2 * i : 0;
    }
    return set_debug_register(id, DEBUG_CONTROL, control);
}

bool cpu_resume_call(int id)
{
    struct user_regs_struct registers;
    if (ptrace(PTRACE_GETREGS, id, NULL, &registers) != 0)
        return false;
    /* An interrupted close has released its descriptor, so it must not run again. */
    long call = (long)registers.orig_rax;
    if (call < 0 || call == SYS_close || (long)registers.rax != -EINTR)
        return true;
    registers.rax = (unsigned long long)-ERESTARTNOHAND;
    return ptrace(PTRACE_SETREGS, id, NULL, &registers) == 0;
}
