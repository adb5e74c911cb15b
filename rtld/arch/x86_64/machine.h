/* What the runtime needs to know about x86-64: its registers, and glibc's structures for them. */
#ifndef ARCH_MACHINE_H
#define ARCH_MACHINE_H

#include <asm/prctl.h>
#include <ucontext.h>

#include "base/sys.h"
#include "gate.h"
#include "layout.h"
#include "patch.h"

#define ASSERT_OFFSET(type, member, offset)                                                        \
    _Static_assert(offsetof(struct type, member) == (offset), #offset)
/* Within a function: defines an absolute symbol, which becomes a line of offsets.h. */
#define TELL(name, value) __asm__ volatile(".set " #name ", %c0" : : "i"(value))
#define OFFSET(name, type, member) TELL(name, offsetof(struct type, member))

#define STACK_ALIGNMENT 16
#define RETURN_ADDRESS_BYTES 8
/* What a function with no room for a jump raises. */
#define TRAP_SIGNAL SIGILL
/*
 * Linux loads a position-independent program above this. Its other mappings start 40 TiB away, on
 * one side or the other, and sanitizers and language runtimes mostly ask for addresses far below.
 */
#define LOWEST_PROGRAM_BASE 0x555555554000UL
/* Each size of page is this many times the last. */
#define PAGE_SIZE_FACTOR 512
#define LARGEST_PAGE_BYTES (1UL << 30)

/* It starts as a frame pointer's record does, so profilers walk through trusted frames. */
struct saved_registers {
    uintptr_t frame_pointer;
    uintptr_t return_address;
    uintptr_t others[5];
};

struct registers {
    struct saved_registers saved;
    uintptr_t arguments[6];
    uintptr_t r10;
    uintptr_t result;
    uint64_t callee; /* For a crossing: the compartment word that it is to run with. */
    uintptr_t sp, pc;
    union {
        uintptr_t r11;
        const bool *is_cancelled; /* Of a system call, which then fails with EINTR; or NULL. */
    };
};

/* The compiler would use a string instruction, which takes longer to start than this does to run.
 */
static inline void registers_copy(struct registers *to, const struct registers *from)
{
#pragma GCC unroll 32
    for (size_t i = 0; i < sizeof *to / sizeof(uintptr_t); i++)
        ((volatile uintptr_t *)to)[i] = ((const uintptr_t *)from)[i];
}

struct trampolines {
    uintptr_t quick, remembered, general;
    uintptr_t landing; /* The return address that every callee sees. */
    uintptr_t crossing, crossing_end;
    uintptr_t depart, returned; /* With protection keys, C goes on at these. */
    void (*clear_every_vector)(void);
};
extern struct trampolines trampolines;
/* Returns at once if pthread_once would, and else goes on to the remembered path. */
void arch_once(void);

void arch_start(const Elf64_auxv_t *auxiliary);
void arch_choose_trampolines(bool are_keyed);

/* The context register. */
struct context;
extern bool arch_can_write_gs;
void arch_write_context(struct context *context);

static inline struct context *context_current(void)
{
    struct context *context;
    __asm__ volatile("mov %%gs:%c1, %0" : "=r"(context) : "i"(CONTEXT_SELF) : "memory");
    return context;
}

static inline void arch_set_context(struct context *context)
{
    if (arch_can_write_gs)
        arch_write_context(context);
    else
        sys(arch_prctl, ARCH_SET_GS, context);
}

static inline void arch_relax(void)
{
    __asm__ volatile("pause");
}

/* glibc's pthread_t for the running thread. */
static inline uintptr_t arch_thread_pointer(void)
{
    uintptr_t pointer;
    __asm__ volatile("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

/* glibc's vector of the running thread's TLS blocks. */
static inline uintptr_t arch_tls_vector(void)
{
    return ((const uintptr_t *)arch_thread_pointer())[1];
}

/* Calls. At a function's entry `sp` points at the return address. */
void arch_return(void);

static inline uintptr_t registers_return_address(const struct registers *registers)
{
    return *(const uintptr_t *)registers->sp;
}

static inline void registers_return(struct registers *registers, uintptr_t result)
{
    registers->result = result;
    registers->pc = (uintptr_t)arch_return;
}

/* Continues with these registers, apart from those that a system call loses too. */
_Noreturn void arch_resume(const struct registers *registers);

/* System calls. The number arrives where the result leaves. */
void arch_syscall_entry(void);
/* A bit for each number that goes straight back to its stub, unless keys or a filter are on. */
extern uint64_t arch_direct_syscalls[DIRECT_SYSCALL_COUNT / 64];
/* Goes on with `function` on another stack. */
_Noreturn void arch_move_to_stack(const struct registers *registers,
                                  void (*function)(const struct registers *), void *top);

static inline uintptr_t syscall_argument(const struct registers *registers, int index)
{
    return index == 3 ? registers->r10 : registers->arguments[index];
}

static inline uintptr_t *syscall_argument_place(struct registers *registers, int index)
{
    return index == 3 ? &registers->r10 : &registers->arguments[index];
}

/* Turns creat into the open that it stands for. */
static inline void syscall_modernize(struct registers *registers)
{
    if ((int)registers->result != SYS_creat)
        return;
    registers->result = SYS_open;
    registers->arguments[2] = registers->arguments[1];
    registers->arguments[1] = O_CREAT | O_WRONLY | O_TRUNC;
}

static inline bool syscall_replaces_descriptor(int number)
{
    return number == SYS_dup2 || number == SYS_dup3;
}

long syscall_perform(const struct registers *registers);
/* Has a system call that the runtime is about to make for the program test is_cancelled again. */
void ucontext_test_cancellation(ucontext_t *context);

/*
 * For a caller that holds a lock, and hands -EUNLOCK back. A file's offset leaves no room to mark.
 */
static inline long syscall_perform_locked(const struct registers *registers)
{
    const long *a = (const long *)registers->arguments;
    /* The mark would be taken for an offset, into a file or into anonymous huge pages. */
    if ((int)registers->result == SYS_mmap &&
        (a[5] || (registers->r10 & (MAP_ANONYMOUS | MAP_HUGETLB)) != MAP_ANONYMOUS))
        return syscall_perform(registers);
    return arch_marked_syscall(MARK_OF_LOCKED_CALL, (long)registers->result, a[0], a[1], a[2],
                               (long)registers->r10, a[4], 0);
}

static inline bool syscall_sets_context_register(const struct registers *registers)
{
    return (int)registers->result == SYS_arch_prctl && (int)registers->arguments[0] == ARCH_SET_GS;
}

static inline bool syscall_starts_shadow_stack(const struct registers *registers)
{
    const int enable = 0x5001; /* ARCH_SHSTK_ENABLE, from Linux 6.6. */
    return (int)registers->result == SYS_arch_prctl && (int)registers->arguments[0] == enable;
}

#define CLONE_CHILD_ID_ARGUMENT 3
#define CLONE_TLS_ARGUMENT 4
/* Room for the runtime's frames between arch_clone and the registers that it is given. */
#define CLONE_SHELTER_BYTES 4096

/*
 * Makes the system call. The child runs `start` below `top`, or if that is 0 below this call. If it
 * is to go on with the caller's stack, `shelter` keeps the runtime's frames from it; else pass
 * NULL.
 */
long arch_clone(const struct registers *registers, void (*start)(void *argument, uintptr_t sp),
                void *argument, void *shelter, uintptr_t top);
_Noreturn void arch_unmap_and_exit(uintptr_t address, size_t size, long status);

/* Signals and ucontext_t. */
void arch_signal_return(void);

static inline uintptr_t *ucontext_pc(ucontext_t *context)
{
    return (uintptr_t *)&context->uc_mcontext.gregs[REG_RIP];
}

static inline uintptr_t ucontext_sp(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

static inline long *ucontext_result(ucontext_t *context)
{
    return (long *)&context->uc_mcontext.gregs[REG_RAX];
}

static inline bool ucontext_fault_is_write(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_ERR] & 2;
}

static inline void ucontext_replace_call(ucontext_t *context, long number, long argument)
{
    context->uc_mcontext.gregs[REG_RAX] = number;
    context->uc_mcontext.gregs[REG_RDI] = argument;
}

/* Has a system call that the kernel turned back arrive as if from a stub. */
static inline void ucontext_send_to_syscall_hook(ucontext_t *context)
{
    greg_t *registers = context->uc_mcontext.gregs;
    registers[REG_RCX] = registers[REG_R11] = registers[REG_RIP];
    registers[REG_RIP] = (greg_t)arch_syscall_entry;
}

/* The start of glibc's jmp_buf. Its pointers are mangled. */
struct jump_buffer {
    uintptr_t registers[8];
    int mask_was_saved;
    uint32_t
        signature; /* To glibc this is padding, in the short buffer of a thread's cleanup too. */
    uint64_t mask;
};

/* Undoes what glibc does to a pointer to code before it stores one. */
uintptr_t arch_demangle(uintptr_t value);
void jump_buffer_read(const struct jump_buffer *buffer, struct registers *registers);
void jump_buffer_set_sp(struct jump_buffer *buffer, uintptr_t sp);

/* Gates. */
static inline const struct gate_record *gate_record_of(uintptr_t body)
{
    return (const struct gate_record *)(body - GATE_BODY);
}

static inline const struct gate_part *gate_part_of(uintptr_t body)
{
    return (const struct gate_part *)(body + (uintptr_t)(intptr_t)gate_record_of(body)->to_part);
}

/* How far apart an object and its gates may be. */
#define GATES_REACH 0x7ff00000L

/* Has a hooked function's gate lead straight to its body. */
static inline void gate_skip_hook(uintptr_t stub)
{
    const uint8_t jump[] = {0xeb, GATE_BODY - GATE_SAVE - 2};
    __builtin_memcpy((void *)(stub + GATE_SAVE), jump, sizeof jump);
}

/* The padding before the next stub always leaves room for this. */
static inline void gate_replace_body(uintptr_t stub, uintptr_t target)
{
    const uint8_t jump[] = {0xff, 0x25, 0, 0, 0, 0}; // jmp *0(%rip)
    __builtin_memcpy((void *)(stub + GATE_BODY), jump, sizeof jump);
    __builtin_memcpy((void *)(stub + GATE_BODY + sizeof jump), &target, sizeof target);
}

/* Only the remembered path looks for light functions. The gate stays closed, so each call gets
 * there. */
static inline void gate_make_light(uintptr_t stub)
{
    struct gate_record *record = (struct gate_record *)stub;
    if (gate_is_quick(record))
        *(uint32_t *)(stub + GATE_LINK) += offsetof(struct gate_links, general);
    record->oddities |= GATE_IS_LIGHT;
}

static inline bool gate_can_be_diverted(uintptr_t stub)
{
    const uint8_t *body = (const uint8_t *)stub + GATE_BODY;
    bool is_replaced = body[0] == 0xff && body[1] == 0x25 && !*(const uint32_t *)(body + 2);
    return !is_replaced && !(((const struct gate_record *)stub)->oddities & GATE_IS_DIVERTED);
}

/* Sends each call to the general path, even one within the compartment. Each store is atomic. */
static inline void gate_divert(uintptr_t stub)
{
    volatile struct gate_record *record = (struct gate_record *)stub;
    if (gate_is_quick((const struct gate_record *)stub))
        *(volatile uint32_t *)(stub + GATE_LINK) += offsetof(struct gate_links, general);
    record->oddities |= GATE_IS_DIVERTED;
    *(volatile uint8_t *)(stub + GATE_BRANCH) = OP_JUMP_SHORT;
}

static inline void gate_adjust_distance(uintptr_t place, int64_t change)
{
    uint32_t distance;
    __builtin_memcpy(&distance, (void *)place, sizeof distance);
    distance += (uint32_t)change;
    __builtin_memcpy((void *)place, &distance, sizeof distance);
}

#endif
