#include "keys_machine.h"

#include <cpuid.h>

#define LEAF_FEATURES 7
#define LEAF_STATE 0xd
#define STATE_RIGHTS 9

#define LOCK_PREFIX 0xf0
#define MODRM_WITHOUT_REGISTER 0xc7
#define MODRM_RIP_RELATIVE 0x05
/* After a prefix, REX, two bytes of opcode and ModRM. */
#define LATEST_DISTANCE 5

/* Offsets in a signal frame's saved state. */
#define STATE_DESCRIPTION 464
#define STATE_SIZE 468
#define STATE_IN_FRAME 472
#define STATE_END 480
#define STATE_PRESENT 512
#define STATE_ALIGNMENT 64

/* Where the rights are in that saved state. */
static unsigned rights_offset;

_Noreturn void arch_enter_handler(int number, siginfo_t *info, void *context,
                                  void (*handler)(int, siginfo_t *, void *));

bool arch_has_keys(void)
{
    unsigned eax, ebx, ecx = 0, edx;
    return __get_cpuid_count(LEAF_FEATURES, 0, &eax, &ebx, &ecx, &edx) && (ecx & bit_OSPKE);
}

void arch_start_keys(void)
{
    unsigned size, ecx, edx;
    __cpuid_count(LEAF_STATE, STATE_RIGHTS, size, rights_offset, ecx, edx);
    arch_choose_trampolines(true);
}

bool arch_locks_or_names(uintptr_t pc, uintptr_t address)
{
    const uint8_t *bytes = (const uint8_t *)pc;
    for (size_t at = 2; at <= LATEST_DISTANCE; at++) {
        int32_t distance;
        __builtin_memcpy(&distance, bytes + at, sizeof distance);
        uintptr_t immediate_bytes = address - (uintptr_t)distance - (pc + at + sizeof distance);
        if ((bytes[at - 1] & MODRM_WITHOUT_REGISTER) == MODRM_RIP_RELATIVE &&
            immediate_bytes <= sizeof(int32_t))
            return true;
    }
    return *bytes == LOCK_PREFIX;
}

static char *state_of(const ucontext_t *context)
{
    return (char *)context->uc_mcontext.fpregs;
}

static uint64_t *present_in(const ucontext_t *context)
{
    return (uint64_t *)(state_of(context) + STATE_PRESENT);
}

/* Some kernels store the rights in the frame, but leave them marked as absent. */
uint32_t ucontext_rights(const ucontext_t *context)
{
    return *(const uint32_t *)(state_of(context) + rights_offset);
}

void ucontext_set_rights(ucontext_t *context, uint32_t rights)
{
    *(uint32_t *)(state_of(context) + rights_offset) = rights;
    *present_in(context) |= 1ULL << STATE_RIGHTS;
}

uintptr_t ucontext_register(const ucontext_t *context, unsigned number)
{
    static const int order[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                REG_R12, REG_R13, REG_R14, REG_R15};
    return (uintptr_t)context->uc_mcontext.gregs[order[number]];
}

/* The runtime uses no vector register, so the state can pass through them into the frame. */
void ucontext_restore_state(ucontext_t *context, uintptr_t area)
{
    const greg_t *registers = context->uc_mcontext.gregs;
    uint64_t parts = (uint64_t)registers[REG_RDX] << 32 | (uint32_t)registers[REG_RAX];
    parts &= *(const uint64_t *)(state_of(context) + STATE_IN_FRAME) & ~(1ULL << STATE_RIGHTS);
    __asm__ volatile("xrstor64 (%0); xsave64 (%1)"
                     :
                     : "r"(area), "r"(state_of(context)), "a"((uint32_t)parts),
                       "d"((uint32_t)(parts >> 32))
                     : "memory");
}

static uintptr_t frame_start(const ucontext_t *interrupted)
{
    return (uintptr_t)interrupted - RETURN_ADDRESS_BYTES;
}

static uintptr_t frame_end(const ucontext_t *interrupted)
{
    return (uintptr_t)state_of(interrupted) +
           *(const uint32_t *)(state_of(interrupted) + STATE_SIZE);
}

size_t arch_signal_bytes(const ucontext_t *interrupted)
{
    return frame_end(interrupted) - frame_start(interrupted) + STATE_ALIGNMENT;
}

void arch_move_signal(int number, siginfo_t *info, ucontext_t *interrupted, uintptr_t top,
                      void (*handler)(int, siginfo_t *, void *))
{
    uintptr_t from = frame_start(interrupted), size = frame_end(interrupted) - from;
    uintptr_t shift = align_down(top - frame_end(interrupted), STATE_ALIGNMENT), to = from + shift;
    __asm__ volatile("rep movsb" : "+S"(from), "+D"(to), "+c"(size) : : "memory");
    ucontext_t *moved = (ucontext_t *)((uintptr_t)interrupted + shift);
    moved->uc_mcontext.fpregs = (void *)((uintptr_t)state_of(interrupted) + shift);
    arch_enter_handler(number, (siginfo_t *)((uintptr_t)info + shift), moved, handler);
}

static uint32_t *end_mark_of(const ucontext_t *context)
{
    return (uint32_t *)(state_of(context) + *(const uint32_t *)(state_of(context) + STATE_END));
}

void ucontext_note_layout(const ucontext_t *context, struct frame_layout *layout)
{
    layout->state = state_of(context);
    __builtin_memcpy(layout->description, state_of(context) + STATE_DESCRIPTION,
                     sizeof layout->description);
    layout->end_mark = *end_mark_of(context);
}

void ucontext_restore_layout(ucontext_t *context, const struct frame_layout *layout)
{
    ((uintptr_t *)context)[-1] = (uintptr_t)arch_signal_return;
    context->uc_mcontext.fpregs = layout->state;
    __builtin_memcpy(state_of(context) + STATE_DESCRIPTION, layout->description,
                     sizeof layout->description);
    *end_mark_of(context) = layout->end_mark;
}

static const int saved_order[] = {REG_RBX, REG_R12, REG_R13, REG_R14, REG_R15};
static const int argument_order[] = {REG_RDI, REG_RSI, REG_RDX, REG_RCX, REG_R8, REG_R9};

void ucontext_store(ucontext_t *context, const struct registers *registers)
{
    greg_t *into = context->uc_mcontext.gregs;
    for (size_t i = 0; i < COUNT_OF(saved_order); i++)
        into[saved_order[i]] = (greg_t)registers->saved.others[i];
    for (size_t i = 0; i < COUNT_OF(argument_order); i++)
        into[argument_order[i]] = (greg_t)registers->arguments[i];
    into[REG_RBP] = (greg_t)registers->saved.frame_pointer;
    into[REG_RIP] = (greg_t)registers->pc;
    into[REG_RSP] = (greg_t)registers->sp;
}

void ucontext_read(const ucontext_t *context, struct registers *registers)
{
    const greg_t *wanted = context->uc_mcontext.gregs;
    *registers =
        (struct registers){.saved = {(uintptr_t)wanted[REG_RBP], (uintptr_t)wanted[REG_RIP]},
                           .sp = (uintptr_t)wanted[REG_RSP]};
    registers->pc = registers->saved.return_address;
    for (size_t i = 0; i < COUNT_OF(saved_order); i++)
        registers->saved.others[i] = (uintptr_t)wanted[saved_order[i]];
    for (size_t i = 0; i < COUNT_OF(argument_order); i++)
        registers->arguments[i] = (uintptr_t)wanted[argument_order[i]];
}

void arch_switch_float_state(ucontext_t *from, const ucontext_t *to)
{
    if (from) {
        from->uc_mcontext.fpregs = &from->__fpregs_mem;
        __asm__ volatile("fnstenv (%0); stmxcsr (%1)"
                         :
                         : "r"(&from->__fpregs_mem), "r"(&from->__fpregs_mem.mxcsr)
                         : "memory");
    }
    __asm__ volatile("fldenv (%0); ldmxcsr (%1)"
                     :
                     : "r"(&to->__fpregs_mem), "r"(&to->__fpregs_mem.mxcsr)
                     : "memory");
}

/* The code at `on_return` is libc's, and expects rbx to point at the link, above the arguments. */
void arch_make_context(const struct registers *call, uintptr_t on_return, struct registers *start)
{
    const ucontext_t *coroutine = (const ucontext_t *)call->arguments[0];
    const uintptr_t *given_on_stack = (const uintptr_t *)call->sp + 1;
    const int in_registers = COUNT_OF(argument_order), fixed = 3, count = (int)call->arguments[2];
    size_t on_stack = count > in_registers ? (size_t)(count - in_registers) : 0;
    uintptr_t top = (uintptr_t)coroutine->uc_stack.ss_sp + coroutine->uc_stack.ss_size;
    uintptr_t *words =
        (uintptr_t *)align_down(top - (on_stack + 1) * sizeof *words, STACK_ALIGNMENT);
    *start = (struct registers){
        .saved = {.return_address = call->arguments[1], .others = {(uintptr_t)&words[on_stack]}},
        .sp = (uintptr_t)&words[-1],
        .pc = call->arguments[1]};
    words[-1] = on_return;
    words[on_stack] = (uintptr_t)coroutine->uc_link;
    for (int i = 0; i < count; i++)
        *(i < in_registers ? &start->arguments[i] : &words[i - in_registers]) =
            fixed + i < in_registers ? call->arguments[fixed + i]
                                     : given_on_stack[fixed + i - in_registers];
}
