#include "libc-hooks/signal_stack.h"

#include "libc-hooks/signals.h"
#include "rtld/core/memory.h"
#include "rtld/core/rights.h"
#include "rtld/core/syscall_filter.h"
#include "rtld/keys/faults.h"

#define SMALLEST_PROGRAM_STACK 2048
#define STACK_AUTODISARM (1U << 31)

static stack_t own_stack(const struct thread *thread)
{
    return (stack_t){.ss_sp = thread->signal_stack, .ss_size = SIGNAL_STACK_BYTES};
}

void signal_stack_start(struct thread *thread)
{
    if (!keys_are_on)
        return;
    uintptr_t low = (uintptr_t)thread->signal_stack;
    memory_set_key(low, low + SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE, 0);
    stack_t stack = own_stack(thread);
    long error = sys(sigaltstack, &stack, NULL);
    if (error)
        refuse("cannot make a stack for signals: %s", text_error(error));
}

static bool is_on(const stack_t *stack, uintptr_t sp)
{
    return !((unsigned)stack->ss_flags & STACK_AUTODISARM) &&
           sp - (uintptr_t)stack->ss_sp - 1 < stack->ss_size;
}

static stack_t as_reported(stack_t stack, uintptr_t sp)
{
    stack.ss_flags |= !stack.ss_size ? SS_DISABLE : is_on(&stack, sp) ? SS_ONSTACK : 0;
    return stack;
}

static long set_stack(stack_t *own, stack_t wanted, uintptr_t sp)
{
    unsigned mode = (unsigned)wanted.ss_flags & ~STACK_AUTODISARM;
    if (is_on(own, sp))
        return -EPERM;
    if (mode != 0 && mode != SS_DISABLE && mode != SS_ONSTACK)
        return -EINVAL;
    if (mode != SS_DISABLE && wanted.ss_size < SMALLEST_PROGRAM_STACK)
        return -ENOMEM;
    wanted.ss_flags &= (int)STACK_AUTODISARM;
    *own = mode == SS_DISABLE ? (stack_t){0} : wanted;
    return 0;
}

long signal_stack_change(const struct registers *registers)
{
    const stack_t *wanted = (const stack_t *)syscall_argument(registers, 0);
    stack_t *answer = (stack_t *)syscall_argument(registers, 1);
    /* The kernel keeps our stack, but a seccomp filter has its say. */
    long verdict = sys_for_program(sigaltstack, NULL, NULL);
    if (verdict)
        return verdict;
    if ((wanted && !memory_is_readable((uintptr_t)wanted)) ||
        (answer && !memory_is_readable((uintptr_t)answer)))
        return -EFAULT;
    rights_require((uintptr_t)answer, sizeof *answer, true);
    struct thread *thread = thread_self();
    stack_t *own = &thread->program_signal_stack, before = as_reported(*own, registers->sp);
    long error = wanted ? set_stack(own, *wanted, registers->sp) : 0;
    if (wanted && !error)
        thread->signal_stack_role = context_current()->role;
    if (!error && answer)
        *answer = before;
    return error;
}

static struct kernel_sigaction action_for(const struct thread *thread, int number)
{
    struct kernel_sigaction action = thread->actions->of[number];
    bool has_handler = action.handler != (uintptr_t)SIG_DFL && action.handler != (uintptr_t)SIG_IGN;
    return has_handler ? action : (struct kernel_sigaction){.flags = SA_ONSTACK};
}

static void do_nothing(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    (void)context;
}

/* The handler can change the frame, so the rights are worked out again, not taken from it. */
static void handle_moved(int number, siginfo_t *info, void *context)
{
    ucontext_t *interrupted = context;
    struct thread *thread = thread_self();
    struct kernel_sigaction action = action_for(thread, number);
    struct jump_state jump = thread->jump;
    uint32_t rights = ucontext_rights(interrupted), rights_in_kernel = thread->rights_in_kernel;
    uintptr_t pc = *ucontext_pc(interrupted);
    struct frame_layout layout;
    ucontext_note_layout(interrupted, &layout);
    stack_t program_stack = thread->program_signal_stack;
    bool disarms = (unsigned)program_stack.ss_flags & STACK_AUTODISARM;
    interrupted->uc_stack = as_reported(program_stack, ucontext_sp(interrupted));
    if (disarms)
        thread->program_signal_stack = (stack_t){0};
    thread->rights_in_kernel = ALL_RIGHTS;
    sys_mask_signals(SIG_SETMASK, interrupted->uc_sigmask.__val[0] | action.mask |
                                      (action.flags & SA_NODEFER ? 0 : signal_bit(number)));
    signal_handler(number, info, context);

    sys_mask_signals(SIG_SETMASK, ~0ULL);
    thread = thread_self();
    thread->jump = jump;
    if (disarms)
        thread->program_signal_stack = program_stack;
    interrupted->uc_stack = own_stack(thread);
    ucontext_restore_layout(interrupted, &layout);
    uint32_t now = roles[context_current()->role].rights;
    /* A call that is made again must not use a key that has passed to others meanwhile. */
    thread->rights_in_kernel = rights_in_kernel == ALL_RIGHTS ? ALL_RIGHTS : now;
    bool was_in_runtime = rights == ALL_RIGHTS && (*ucontext_pc(interrupted) == pc ||
                                                   runtime_holds(*ucontext_pc(interrupted)));
    ucontext_set_rights(interrupted, was_in_runtime ? ALL_RIGHTS : now);
    /* Older kernels read the frame's end only after they have loaded those rights. */
    arch_move_signal(number, info, interrupted,
                     (uintptr_t)thread->signal_stack + SIGNAL_STACK_BYTES, do_nothing);
}

/* An unwinder moves to the handler's stack just before it lands. */
static bool may_hold_frame(uintptr_t address, uint32_t role)
{
    struct context *context = context_current();
    return memory_is_readable(address) &&
           (keys_may_write(address, role) ||
            (compartment_of(context->current)->serves && !context_is_outside(context) &&
             context_frame_of(context, address)));
}

/* The alternate stack is also in use while its handler has crossed to a stack of another's. */
static bool is_in_use(const stack_t *alternate, uintptr_t sp)
{
    const struct context *context = context_current();
    return is_on(alternate, sp) || (context->is_floating && context->top > context->bottom + 1 &&
                                    (frame_flags(context->bottom + 2) & FRAME_SIGNAL) &&
                                    is_on(alternate, context->bottom[2].callee_sp));
}

/* The frame is written with all rights, so whoever chose its place must be able to write there. */
static void move_to_program(int number, siginfo_t *info, ucontext_t *interrupted)
{
    const struct thread *thread = thread_self();
    const stack_t *alternate = &thread->program_signal_stack;
    uintptr_t top = ucontext_sp(interrupted) - RED_ZONE_BYTES, low = (uintptr_t)alternate->ss_sp;
    uint32_t role =
        ucontext_rights(interrupted) == ALL_RIGHTS ? ROLE_OF_RUNTIME : context_current()->role;
    size_t size = arch_signal_bytes(interrupted);
    /* A handler may be unable to write the runtime's stack. */
    if (thread->hook_stack_user && thread_hook_stack_holds(thread, top)) {
        top = (uintptr_t)thread->hook_stack_user;
        role = context_current()->role;
    }
    if ((action_for(thread, number).flags & SA_ONSTACK) && alternate->ss_size &&
        !is_in_use(alternate, top)) {
        top = low + alternate->ss_size;
        role = thread->signal_stack_role;
    }
    bool overflows = top - low <= alternate->ss_size && top - low < size;
    if (!overflows && may_hold_frame(top - 1, role) && may_hold_frame(top - size, role))
        arch_move_signal(number, info, interrupted, top, handle_moved);
    /* The kernel too would have to end the process. */
    signal_end_process(info->si_code > 0 && number == SIGSEGV ? info : NULL, interrupted);
}

void signal_arrive(int number, siginfo_t *info, ucontext_t *interrupted)
{
    ucontext_set_rights(interrupted, ucontext_rights(interrupted));
    if (!keys_on_signal(number, info, interrupted) &&
        !(number == SIGSYS && syscall_filter_on_signal(info, interrupted)))
        move_to_program(number, info, interrupted);
}
