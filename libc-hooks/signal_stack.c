#include "libc-hooks/signal_stack.h"

#include "base/text.h"
#include "keys/faults.h"
#include "keys/keys.h"
#include "keys/ranges.h"
#include "keys/regions.h"
#include "libc-hooks/signals.h"
#include "rtld/memory.h"
#include "rtld/runtime.h"
#include "rtld/syscall_gate.h"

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
    keyring_mark(low, low + SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE, 0);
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
    if (mode != SS_DISABLE)
        keys_require((uintptr_t)wanted.ss_sp + wanted.ss_size - 1, 1, true);
    *own = mode == SS_DISABLE ? (stack_t){0} : wanted;
    return 0;
}

long signal_stack_change(const struct registers *registers)
{
    const stack_t *wanted = (const stack_t *)syscall_argument(registers, 0);
    stack_t *answer = (stack_t *)syscall_argument(registers, 1);
    if ((wanted && !memory_is_readable((uintptr_t)wanted)) ||
        (answer && !memory_is_readable((uintptr_t)answer)))
        return -EFAULT;
    keys_require((uintptr_t)answer, sizeof *answer, true);
    stack_t *own = &thread_self()->program_signal_stack, before = as_reported(*own, registers->sp);
    long error = wanted ? set_stack(own, *wanted, registers->sp) : 0;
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

/* The frame is the handler's to change, so the rights are worked out again and not taken from it.
 */
static void handle_moved(int number, siginfo_t *info, void *context)
{
    ucontext_t *interrupted = context;
    struct thread *thread = thread_self();
    struct kernel_sigaction action = action_for(thread, number);
    struct jump_state jump = thread->jump;
    uint32_t rights = ucontext_rights(interrupted), rights_in_kernel = thread->rights_in_kernel;
    uintptr_t pc = *ucontext_pc(interrupted), state = *ucontext_state(interrupted);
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
    *ucontext_state(interrupted) = state;
    uint32_t now = roles[context_current()->role].rights;
    /* A call that is made again must not use a key that has passed to others meanwhile. */
    thread->rights_in_kernel = rights_in_kernel == ALL_RIGHTS ? ALL_RIGHTS : now;
    bool was_in_runtime = rights == ALL_RIGHTS && (*ucontext_pc(interrupted) == pc ||
                                                   runtime_holds(*ucontext_pc(interrupted)));
    ucontext_set_rights(interrupted, was_in_runtime ? ALL_RIGHTS : now);
}

/* The stack pointer is the compartment's to choose, and the frame is written with all rights. */
static bool may_hold_frame(uintptr_t address, uint32_t rights)
{
    uint32_t role = context_current()->role;
    if (!memory_is_readable(address))
        return false;
    if (rights == ALL_RIGHTS)
        return true;
    uint64_t mask = keys_lock();
    const struct page_range *range = range_at(address);
    bool may =
        !range || region_level(range->region, role) == LEVEL_WRITE ||
        (range->region >= FIRST_OWNED_REGION && regions[range->region].kind == POLICY_REGION_STACK);
    keys_unlock(mask);
    return may;
}

void signal_arrive(int number, siginfo_t *info, ucontext_t *interrupted)
{
    if (keys_on_signal(number, info, interrupted) ||
        (number == SIGSYS && syscall_gate_on_signal(info, interrupted)))
        return;
    const struct thread *thread = thread_self();
    const stack_t *alternate = &thread->program_signal_stack;
    uintptr_t top = ucontext_sp(interrupted) - RED_ZONE_BYTES;
    uint32_t rights = ucontext_rights(interrupted);
    if ((action_for(thread, number).flags & SA_ONSTACK) && alternate->ss_size &&
        !is_on(alternate, top))
        top = (uintptr_t)alternate->ss_sp + alternate->ss_size;
    if (is_on(&(stack_t){alternate->ss_sp, 0, alternate->ss_size}, top))
        rights = ALL_RIGHTS;
    if (may_hold_frame(top - 1, rights) &&
        may_hold_frame(top - arch_signal_bytes(interrupted), rights))
        arch_move_signal(number, info, interrupted, top, handle_moved);
    /* The kernel too would have to end the process. */
    signal_end_process(info->si_code > 0 && number == SIGSEGV ? info : NULL, interrupted);
}
