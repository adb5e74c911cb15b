/* What protection keys are on x86-64: PKRU has two bits for each, "no access" and "no writing". */
#ifndef ARCH_KEYS_MACHINE_H
#define ARCH_KEYS_MACHINE_H

#include "machine.h"

#define KEY_COUNT 15
#define ALL_RIGHTS 0U
#define NO_RIGHTS 0xfffffffcU

enum level {
    LEVEL_NONE,
    LEVEL_READ,
    LEVEL_WRITE,
};

static inline bool arch_has_all_rights(void)
{
    uint32_t rights;
    __asm__ volatile("rdpkru" : "=a"(rights) : "c"(0) : "rdx");
    return rights == ALL_RIGHTS;
}

static inline enum level arch_level(uint32_t rights, int key)
{
    unsigned bits = rights >> 2 * key & 3;
    return bits & 1 ? LEVEL_NONE : bits ? LEVEL_READ : LEVEL_WRITE;
}

static inline uint32_t arch_with_level(uint32_t rights, int key, enum level level)
{
    unsigned bits = level == LEVEL_NONE ? 3 : level == LEVEL_READ ? 2 : 0;
    return (rights & ~(3U << 2 * key)) | bits << 2 * key;
}

/* The bits to clear for that level. */
static inline uint32_t arch_opening(int key, enum level level)
{
    return (level == LEVEL_WRITE ? 3U : 1U) << 2 * key;
}

bool arch_has_keys(void);
/* Chooses the trampolines that change rights. Returns a negated errno, or 0. */
long arch_start_keys(void);

/* Runs runtime_enter on the runtime's own stack, with all rights (rtld/core/own_stack.h). */
uintptr_t arch_enter(uintptr_t first, uintptr_t second, uintptr_t third, unsigned entry);

/* Defines a function that enters as if its caller had, with the return address for `third`. */
#define ARCH_ENTERING_FUNCTION(name, entry)                                                        \
    static __attribute__((naked)) void name(void)                                                  \
    {                                                                                              \
        __asm__("mov (%%rsp), %%rdx; mov %0, %%ecx; jmp arch_enter" : : "i"(entry));               \
    }

/* The same, with many entrances. `second` is where the one that was taken ends. */
#define ENTRANCE_BYTES 5UL
#define ARCH_ENTRANCES(name, count, entry)                                                         \
    static __attribute__((naked)) void name(void)                                                  \
    {                                                                                              \
        __asm__(".rept %c0; call 1f; .endr; 1: pop %%rsi" : : "i"(count));                         \
        __asm__("mov (%%rsp), %%rdx; mov %0, %%ecx; jmp arch_enter" : : "i"(entry));               \
    }

/* Inside the runtime: makes one access or system call (layout.h) with other rights. */
long arch_attempt(uintptr_t operand, const uint32_t *rights, int attempt);
void arch_attempt_end(void);

static inline bool arch_is_attempting(uintptr_t pc)
{
    return pc >= (uintptr_t)arch_attempt && pc < (uintptr_t)arch_attempt_end;
}

/*
 * Leaves the runtime: sets the signal mask unless that is NULL, and loads the role's rights and
 * then the registers, which lie at registers_place_below their own stack pointer. Loses r11.
 */
_Noreturn void arch_resume_with_rights(const struct registers *registers, const uint64_t *mask);
static inline struct registers *registers_place_below(uintptr_t sp)
{
    return (struct registers *)(sp - RED_ZONE_BYTES) - 1;
}
/* Leaves it for the rest of a calling leg, which still has all rights. */
_Noreturn void arch_depart(void *frame, const struct registers *registers);
/* Where the unwinder is sent in place of a handler. */
void arch_landing_pad(void);
/* Where code ends that has jumped to a change of rights. */
void arch_trap(void);

/* Turns a callee's registers into those that the rest of its return starts with. */
static inline void registers_for_return(struct registers *registers,
                                        const struct saved_registers *saved, uint32_t cleared)
{
    registers->saved =
        (struct saved_registers){(uintptr_t)saved, 0, {cleared, 0, registers->pc, registers->r11}};
    registers->pc = trampolines.returned;
}

/* What the unwinder gives an exception's handler. */
static inline struct registers registers_for_landing(uintptr_t exception, uintptr_t selector)
{
    return (struct registers){.result = exception, .arguments[2] = selector};
}

/* The registers that a call's caller goes on with, if the callee changes none. */
static inline struct registers registers_after_return(const struct registers *call)
{
    struct registers after = {.saved = call->saved,
                              .sp = call->sp + RETURN_ADDRESS_BYTES,
                              .pc = call->saved.return_address};
    __builtin_memcpy(after.arguments, call->arguments, sizeof after.arguments);
    return after;
}

/* The registers that getcontext stores and setcontext loads. */
void ucontext_store(ucontext_t *context, const struct registers *registers);
void ucontext_read(const ucontext_t *context, struct registers *registers);
/* Replaces the runtime's registers with its caller's, but for the result of a call just made. */
void ucontext_show_caller(ucontext_t *shown, const struct registers *caller);
/* After a system call, a register that it loses says where its stub goes on. */
#define registers_stub_pc(registers) ((registers)->arguments[3])
/* `from` may be NULL. */
void arch_switch_float_state(ucontext_t *from, const ucontext_t *to);
/* For a call to makecontext: how much it reads of the caller's stack, or writes of the new one. */
static inline size_t arch_context_stack_bytes(const struct registers *call)
{
    return ((int)call->arguments[2] > 0 ? (size_t)(int)call->arguments[2] : 0) * sizeof(uintptr_t);
}
/* Fills in the coroutine's stack below `top`, and gives its first registers. */
void arch_make_context(const struct registers *call, uintptr_t top, uintptr_t on_return,
                       struct registers *start);
/* Neither the kernel nor glibc uses this word. */
#define ucontext_signature(context) ((context)->uc_mcontext.__reserved1[0])
/* glibc's struct pthread, which starts at the thread pointer, is no larger. */
#define THREAD_CONTROL_BYTES 2560

/* What libstdc++ and libc++abi keep before a thrown object. */
#define EXCEPTION_HEADER_BYTES 128
/* How far before its struct _Unwind_Exception that header has the type. */
#define EXCEPTION_TYPE_WORDS 10

/* Whether the instruction that wrote to an address is atomic, or holds its distance from it. */
bool arch_locks_or_names(uintptr_t pc, uintptr_t address);
/* How much memory an instruction uses, if that is at most eight bytes at one address; else 0. */
size_t arch_plain_size(uintptr_t pc);

/* Whether those bytes hold wrpkru or another hazard's opcode. That has at most this many. */
bool arch_spells_hazard(const uint8_t *at, const uint8_t *end);
#define HAZARD_BYTES 4
/* Whether a 32-bit distance, so changed, would be part of one. */
bool arch_distance_spells_hazard(const uint8_t *place, int64_t change);
/* Whether the kernel writes a signal's frame with all rights, and not the interrupted ones. */
bool arch_writes_signals_anywhere(void);
/* Whether a single step of that instruction would run the next one too, or use many addresses. */
bool arch_outruns_step(uintptr_t pc);

/* Instructions that would undo the keys (formats/plan.h). */
#define SETS_RIGHTS_NAME "the instruction wrpkru or xrstor"
#define SETS_CONTEXT_NAME "the instruction wrgsbase or wrfsbase"

/* Signals. The kernel's entry goes inside the runtime, and calls signal_arrive. */
void arch_signal_entry(void);
void arch_signal_entry_end(void);
/* The return address, the kernel's ucontext and the siginfo. */
#define SIGNAL_HEAD_BYTES 440

/* Where a copy of the kernel's frame that ends below `top` has its ucontext. */
ucontext_t *arch_signal_place(const ucontext_t *interrupted, uintptr_t top);
/* Makes that copy. The siginfo lies as far from the ucontext in both. */
void arch_copy_signal(ucontext_t *copy, const ucontext_t *interrupted);
/* The same, but with zeros for the general registers, and unless `with_vectors` for the rest. */
void arch_copy_blank_signal(ucontext_t *copy, const ucontext_t *interrupted, bool with_vectors);
/* Goes on at a copy, as if the signal had been delivered there. */
_Noreturn void arch_enter_handler(int number, siginfo_t *info, ucontext_t *copy, bool was_inside,
                                  void (*handler)(int, siginfo_t *, ucontext_t *, bool));
/* The registers with which the program's handler starts on its copy. It returns with `frame`. */
struct registers arch_handler_registers(uintptr_t handler, int number, siginfo_t *info,
                                        ucontext_t *copy, void *frame);
/* Takes the vector state from a handler's copy, but not the rights or the frame's layout. */
void ucontext_take_state(ucontext_t *context, const ucontext_t *copy);

/* The registers that a change of rights takes, which are loaded after it. */
struct spilled {
    uintptr_t rax, rdx, rcx;
};
/* What sigreturn leaves for later if it leads out of the runtime. The last five are for iretq. */
struct resumption {
    const struct spilled *spilled;
    uintptr_t pc, code_segment, flags, sp, stack_segment;
};
void ucontext_put_off(ucontext_t *context, struct resumption *rest, struct spilled *place);
/* For a signal that has arrived before that was done. Returns false for any other. */
bool ucontext_catch_up(ucontext_t *context, const struct resumption *rest);

uint32_t ucontext_rights(const ucontext_t *context);
void ucontext_set_rights(ucontext_t *context, uint32_t rights);
/* By its number in an instruction. */
uintptr_t ucontext_register(const ucontext_t *context, unsigned number);
/* Carries out an xrstor for the interrupted code, apart from the rights. */
void ucontext_restore_state(ucontext_t *context, uintptr_t area);
/* The least that such an area holds. */
#define SAVED_STATE_BYTES 576

/* The part that says where and how the interrupted code goes on. */
#define ucontext_general_registers(context) ((context)->uc_mcontext.gregs)
/* So many of those come before the stack pointer, and hold whatever the code likes. */
#define DATA_REGISTER_COUNT REG_RSP

static inline bool ucontext_is_stepping(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_EFL] & TRAP_FLAG;
}

static inline void ucontext_set_stepping(ucontext_t *context, bool steps)
{
    greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];
    *flags = steps ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
}

static inline bool syscall_sets_thread_pointer(const struct registers *registers)
{
    return (int)registers->result == SYS_arch_prctl && (int)registers->arguments[0] == ARCH_SET_FS;
}

static inline bool syscall_is_old_open(int number)
{
    return number == SYS_open || number == SYS_creat;
}

#endif
