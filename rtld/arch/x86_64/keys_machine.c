#include "keys_machine.h"

#include <cpuid.h>

#define LEAF_FEATURES 7
#define LEAF_STATE 0xd
#define STATE_RIGHTS 9

#define LOCK_PREFIX 0xf0
#define FS_PREFIX 0x64
#define ESCAPE 0x0f
#define REX2 0xd5
#define REX2_ESCAPES 0x80
#define VEX 0xc4
#define EVEX 0x62
#define COMPARE_AND_EXCHANGE 0xb1
#define MOVE_TO_SEGMENT 0x8e
#define POP_STACK_SEGMENT 0x17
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

void arch_handler_return(void);
void arch_finish_signal(void);
void arch_finish_signal_open(void);
void arch_pass_state(uintptr_t from, void *to, uint64_t parts);

bool arch_has_keys(void)
{
    unsigned eax, ebx, ecx = 0, edx;
    return __get_cpuid_count(LEAF_FEATURES, 0, &eax, &ebx, &ecx, &edx) && (ecx & bit_OSPKE);
}

long arch_start_keys(void)
{
    unsigned size, ecx, edx;
    __cpuid_count(LEAF_STATE, STATE_RIGHTS, size, rights_offset, ecx, edx);
    arch_choose_trampolines(true);
    arch_can_write_gs = false;
    return sys(mprotect, arch_write_context, PAGE_BYTES, PROT_READ);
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

/* Knows mov, cmp and the other arithmetic of one opcode byte; movzx; cmpxchg; inc, dec and jmp. */
size_t arch_plain_size(uintptr_t pc)
{
    const uint8_t *at = (const uint8_t *)pc;
    while (*at == LOCK_PREFIX || *at == FS_PREFIX)
        at++;
    bool is_wide = (*at & 0xf8) == 0x48;
    at += (*at & 0xf0) == 0x40;
    bool is_escaped = *at == ESCAPE;
    uint8_t opcode = at[is_escaped];
    bool has_immediate = (opcode & 0xfc) == 0x80 || (opcode & 0xfe) == 0xc6;
    bool is_plain = is_escaped ? opcode == COMPARE_AND_EXCHANGE || opcode == 0xb6
                               : (opcode & 0xc4) == 0 || has_immediate || opcode == 0x63 ||
                                     (opcode >= 0x84 && opcode <= 0x8b) || opcode == 0xff;
    unsigned operation = is_plain ? at[is_escaped + 1] >> 3 & 7 : 0;
    /* Far branches read more, and push writes to the stack. */
    if (!is_plain || (opcode == 0xff && operation > 1 && operation != 4))
        return 0;
    is_wide |= opcode == 0xff && operation == 4;
    return !(opcode & 1) ? 1 : is_wide ? 8 : 4;
}

bool arch_spells_hazard(const uint8_t *at, const uint8_t *end)
{
    for (; at + 2 < end; at++) {
        bool is_extended = at[0] == REX2 && (at[1] & REX2_ESCAPES) && at + 3 < end;
        if (at[0] != ESCAPE && !is_extended)
            continue;
        unsigned opcode = at[1 + is_extended], modrm = at[2 + is_extended];
        unsigned mode = modrm >> 6, operation = modrm >> 3 & 7;
        if (opcode == 0xae ? mode == 3 ? operation / 2 == 1 : operation == 5 && !is_extended
                           : opcode == 0x01 && modrm == 0xef)
            return true;
    }
    return false;
}

bool arch_distance_spells_hazard(const uint8_t *place, int64_t change)
{
    uint8_t bytes[2 + sizeof(int32_t) + 2];
    __builtin_memcpy(bytes, place - 2, sizeof bytes);
    gate_adjust_distance((uintptr_t)bytes + 2, change);
    return arch_spells_hazard(bytes, bytes + sizeof bytes);
}

/* That came with Linux 6.12. Guard regions are of 6.13. */
bool arch_writes_signals_anywhere(void)
{
    return sys(madvise, 0, 0, MADVISE_GUARD_INSTALL) == 0;
}

/* Those that load %ss defer the trap. Gathers and scatters are in the second map of opcodes. */
bool arch_outruns_step(uintptr_t pc)
{
    const uint8_t *at = (const uint8_t *)pc;
    while ((*at & 0xf0) == 0x40 || (*at & 0xe7) == 0x26 || (*at & 0xfc) == 0x64 ||
           (*at & 0xfe) == 0xf2)
        at++;
    if ((*at != VEX && *at != EVEX) || (at[1] & 7) != 2)
        return *at == MOVE_TO_SEGMENT || *at == POP_STACK_SEGMENT;
    unsigned opcode = at[*at == VEX ? 3 : 4] & 0xfc;
    return opcode == 0x90 || opcode == 0xa0;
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
    arch_pass_state(area, state_of(context), parts);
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

ucontext_t *arch_signal_place(const ucontext_t *interrupted, uintptr_t top)
{
    return (ucontext_t *)((uintptr_t)interrupted +
                          align_down(top - frame_end(interrupted), STATE_ALIGNMENT));
}

static void copy_bytes(uintptr_t to, uintptr_t from, size_t size)
{
    __asm__ volatile("rep movsb" : "+S"(from), "+D"(to), "+c"(size) : : "memory");
}

static char *state_in_copy(const ucontext_t *copy, const ucontext_t *original)
{
    return (char *)copy + (state_of(original) - (const char *)original);
}

void arch_copy_signal(ucontext_t *copy, const ucontext_t *interrupted)
{
    copy_bytes(frame_start(copy), frame_start(interrupted),
               frame_end(interrupted) - frame_start(interrupted));
    copy->uc_mcontext.fpregs = (void *)state_in_copy(copy, interrupted);
}

void arch_copy_blank_signal(ucontext_t *copy, const ucontext_t *interrupted, bool with_vectors)
{
    uintptr_t mask = (uintptr_t)&interrupted->uc_sigmask, end = frame_end(interrupted);
    __builtin_memset(copy, 0, end - (uintptr_t)interrupted);
    __builtin_memcpy(copy, interrupted, offsetof(ucontext_t, uc_mcontext));
    copy->uc_mcontext.fpregs = (void *)state_in_copy(copy, interrupted);
    end = with_vectors ? end : frame_start(interrupted) + SIGNAL_HEAD_BYTES;
    copy_bytes((uintptr_t)&copy->uc_sigmask, mask, end - mask);
}

struct registers arch_handler_registers(uintptr_t handler, int number, siginfo_t *info,
                                        ucontext_t *copy, void *frame)
{
    *(uintptr_t *)frame_start(copy) = (uintptr_t)arch_handler_return;
    return (struct registers){.saved.others = {(uintptr_t)frame},
                              .arguments = {(uintptr_t)number, (uintptr_t)info, (uintptr_t)copy},
                              .sp = frame_start(copy),
                              .pc = handler};
}

void ucontext_take_state(ucontext_t *context, const ucontext_t *copy)
{
    uintptr_t to = (uintptr_t)state_of(context), from = (uintptr_t)state_in_copy(copy, context);
    uint32_t rights = ucontext_rights(context), end = *(const uint32_t *)(to + STATE_END);
    copy_bytes(to, from, STATE_DESCRIPTION);
    /* The rest of the header could say that the rights lie elsewhere. */
    *present_in(context) =
        *(const uint64_t *)(from + STATE_PRESENT) & *(const uint64_t *)(to + STATE_IN_FRAME);
    copy_bytes(to + SAVED_STATE_BYTES, from + SAVED_STATE_BYTES, end - SAVED_STATE_BYTES);
    ucontext_set_rights(context, rights);
}

void ucontext_put_off(ucontext_t *context, struct resumption *rest, struct spilled *place)
{
    greg_t *registers = context->uc_mcontext.gregs;
    uintptr_t own_code, own_stack, segments = (uintptr_t)registers[REG_CSGSFS];
    __asm__("mov %%cs, %k0; mov %%ss, %k1" : "=r"(own_code), "=r"(own_stack));
    *place = (struct spilled){(uintptr_t)registers[REG_RAX], (uintptr_t)registers[REG_RDX],
                              (uintptr_t)registers[REG_RCX]};
    *rest = (struct resumption){place,
                                (uintptr_t)registers[REG_RIP],
                                (uint16_t)segments | 3U,
                                (uintptr_t)registers[REG_EFL],
                                (uintptr_t)registers[REG_RSP],
                                own_stack};
    registers[REG_CSGSFS] = (greg_t)(own_stack << 48 | own_code);
    registers[REG_EFL] = 0;
    registers[REG_RSP] = (greg_t)rest;
    registers[REG_RIP] = (greg_t)(ucontext_rights(context) == ALL_RIGHTS ? arch_finish_signal_open
                                                                         : arch_finish_signal);
    ucontext_set_rights(context, ALL_RIGHTS);
}

bool ucontext_catch_up(ucontext_t *context, const struct resumption *rest)
{
    greg_t *registers = context->uc_mcontext.gregs;
    uintptr_t pc = *ucontext_pc(context);
    if (pc < (uintptr_t)arch_finish_signal || pc >= (uintptr_t)arch_trap)
        return false;
    if (pc < (uintptr_t)arch_finish_signal_open && ucontext_rights(context) == ALL_RIGHTS)
        ucontext_set_rights(context, NO_RIGHTS);
    registers[REG_RAX] = (greg_t)rest->spilled->rax;
    registers[REG_RCX] = (greg_t)rest->spilled->rcx;
    registers[REG_RDX] = (greg_t)rest->spilled->rdx;
    registers[REG_RIP] = (greg_t)rest->pc;
    registers[REG_CSGSFS] = (greg_t)(rest->stack_segment << 48 | rest->code_segment);
    registers[REG_EFL] = (greg_t)rest->flags;
    registers[REG_RSP] = (greg_t)rest->sp;
    return true;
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

void ucontext_show_caller(ucontext_t *shown, const struct registers *caller)
{
    greg_t *into = shown->uc_mcontext.gregs;
    /* `syscall` leaves the next address in rcx. */
    into[REG_RAX] = into[REG_RCX] == into[REG_RIP] ? into[REG_RAX] : 0;
    ucontext_store(shown, caller);
    into[REG_R10] = (greg_t)caller->r10;
    into[REG_R11] = 0;
    into[REG_RIP] = (greg_t)caller->saved.return_address;
    into[REG_RCX] = (greg_t)caller->pc;
}

void ucontext_read(const ucontext_t *context, struct registers *registers)
{
    const greg_t *wanted = context->uc_mcontext.gregs;
    *registers = (struct registers){.saved = {.frame_pointer = (uintptr_t)wanted[REG_RBP],
                                              .return_address = (uintptr_t)wanted[REG_RIP]},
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
void arch_make_context(const struct registers *call, uintptr_t top, uintptr_t on_return,
                       struct registers *start)
{
    const ucontext_t *coroutine = (const ucontext_t *)call->arguments[0];
    const uintptr_t *given_on_stack = (const uintptr_t *)call->sp + 1;
    const int in_registers = COUNT_OF(argument_order), fixed = 3, count = (int)call->arguments[2];
    size_t on_stack = count > in_registers ? (size_t)(count - in_registers) : 0;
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
