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
/* Chooses the trampolines that change rights. */
void arch_start_keys(void);

static inline void arch_write_rights(uint32_t rights)
{
    __asm__ volatile("wrpkru" : : "a"(rights), "c"(0), "d"(0) : "memory");
}

static inline void arch_open_rights(void)
{
    uint32_t rights, zero;
    __asm__ volatile("rdpkru" : "=a"(rights), "=d"(zero) : "c"(0) : "memory");
    if (rights != ALL_RIGHTS)
        arch_write_rights(ALL_RIGHTS);
}

/* Needs all rights. Another thread may change `*rights` meanwhile, so it is read again. */
static inline void arch_load_rights(const volatile uint32_t *rights)
{
    for (uint32_t loaded = ALL_RIGHTS; loaded != *rights;)
        arch_write_rights(loaded = *rights);
}

static inline void arch_touch(uintptr_t address, bool writes)
{
    if (writes)
        __asm__ volatile("lock orb $0, (%0)" : : "r"(address) : "memory", "cc");
    else
        (void)*(const volatile char *)address;
}

/* With all rights: has the kernel try to write a word with others. It does not use the stack
 * meanwhile. */
bool arch_can_write_with(uint32_t rights, uintptr_t address);

/* With all rights: makes a system call with others, between frame_check_copy_for_wait and its
 * check. */
long arch_syscall_with_rights(const struct registers *registers, const uint32_t *rights);

/* Loads rights, and then registers that those must be able to read. Loses r11. */
_Noreturn void arch_resume_with_rights(const struct registers *registers, const uint32_t *rights);
/* Where the unwinder is sent in place of a handler. It calls follow_exception. */
void arch_landing_pad(void);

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
/* `from` may be NULL. */
void arch_switch_float_state(ucontext_t *from, const ucontext_t *to);
/* For a call to makecontext: fills in the coroutine's stack, and gives its first registers. */
void arch_make_context(const struct registers *call, uintptr_t on_return, struct registers *start);
/* Neither the kernel nor glibc uses this word. */
#define ucontext_signature(context) ((context)->uc_mcontext.__reserved1[0])
/* glibc's struct pthread, which starts at the thread pointer, is no larger. */
#define THREAD_CONTROL_BYTES 2560

/* What libstdc++ and libc++abi keep before a thrown object. */
#define EXCEPTION_HEADER_BYTES 128

/* Whether the instruction that wrote to an address is atomic, or holds its distance from it. */
bool arch_locks_or_names(uintptr_t pc, uintptr_t address);

/* Instructions that would undo the keys (formats/plan.h). */
#define SETS_RIGHTS_NAME "the instruction wrpkru or xrstor"
#define SETS_CONTEXT_NAME "the instruction wrgsbase"

/* Signals. The kernel's entry takes all rights, and calls signal_arrive. */
void arch_signal_entry(void);
/* The return address, the kernel's ucontext and the siginfo. */
#define SIGNAL_HEAD_BYTES 440

/* Copies the kernel's frame to below `top`, and goes on there as if it had been delivered so. */
_Noreturn void arch_move_signal(int number, siginfo_t *info, ucontext_t *interrupted, uintptr_t top,
                                void (*handler)(int, siginfo_t *, void *));
/* The room that arch_move_signal takes. */
size_t arch_signal_bytes(const ucontext_t *interrupted);

uint32_t ucontext_rights(const ucontext_t *context);
void ucontext_set_rights(ucontext_t *context, uint32_t rights);
/* By its number in an instruction. */
uintptr_t ucontext_register(const ucontext_t *context, unsigned number);
/* Carries out an xrstor for the interrupted code, apart from the rights. */
void ucontext_restore_state(ucontext_t *context, uintptr_t area);
/* The least that such an area holds. */
#define SAVED_STATE_BYTES 576

/* What tells the kernel where a frame holds the rights. If it finds none, it gives them all. */
struct frame_layout {
    void *state;
    uint64_t description[3];
    uint32_t end_mark;
};
void ucontext_note_layout(const ucontext_t *context, struct frame_layout *layout);
void ucontext_restore_layout(ucontext_t *context, const struct frame_layout *layout);

/* The part that says where and how the interrupted code goes on. */
#define ucontext_general_registers(context) ((context)->uc_mcontext.gregs)

static inline void ucontext_set_stepping(ucontext_t *context, bool steps)
{
    const greg_t trap_flag = 0x100;
    greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];
    *flags = steps ? *flags | trap_flag : *flags & ~trap_flag;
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
