#include "libc-hooks/signal_stack.h"

#include "rtld/core/memory.h"
#include "rtld/core/rights.h"
#include "rtld/core/syscall_filter.h"
#include "rtld/core/violation.h"
#include "rtld/keys/caged.h"
#include "rtld/keys/faults.h"
#include "rtld/keys/regions.h"
#include "trampolines/stacks.h"

#define SMALLEST_PROGRAM_STACK 2048
#define STACK_AUTODISARM (1U << 31)
/* The page above it is always hidden. */
#define ARRIVAL_STACK_BYTES (SIGNAL_STACK_BYTES - PAGE_BYTES)

static bool arrival_stacks_are_open;

static stack_t arrival_stack(const struct thread *thread)
{
    return (stack_t){.ss_sp = thread->signal_stack,
                     .ss_flags = (int)STACK_AUTODISARM,
                     .ss_size = ARRIVAL_STACK_BYTES};
}

void signal_stack_start(struct thread *thread)
{
    if (!keys_are_on)
        return;
    memory_hide((uintptr_t)thread->signal_stack, SIGNAL_STACK_BYTES);
    if (!arch_writes_signals_anywhere()) {
        if (keys_have_cages && !thread->is_first && !thread->is_guest)
            refuse("\"caged\" needs Linux 6.13 in a program that has threads: one could change "
                   "the frame of another's signal");
        arrival_stacks_are_open = true;
        memory_open_to_all((uintptr_t)thread->signal_stack, ARRIVAL_STACK_BYTES);
    }
    stack_t stack = arrival_stack(thread);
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

stack_t signal_stack_begin_handler(void)
{
    stack_t *own = &thread_self()->program_signal_stack, before = *own;
    if ((unsigned)before.ss_flags & STACK_AUTODISARM)
        *own = (stack_t){0};
    return before;
}

void signal_stack_end_handler(stack_t before)
{
    if ((unsigned)before.ss_flags & STACK_AUTODISARM)
        thread_self()->program_signal_stack = before;
}

/* In the middle of a crossing or a landing, the stack is not yet or no longer the role's. */
static uint32_t role_with_stack(uintptr_t address, uint32_t entered_with)
{
    struct context *context = context_current();
    const struct trusted_frame *top = context->top;
    if (keys_may_write(address, entered_with))
        return entered_with;
    if (context_is_outside(context) || keys_may_write(address, context->role))
        return context->role;
    if (frame_is_call(context, top) && top->caller_sp - address < STACK_GUARD_BYTES)
        return top->caller_role;
    const struct trusted_frame *catcher =
        thread_self()->jump.landing_pad ? context_frame_of(context, address) : NULL;
    return catcher && catcher != top ? context_frame_after(context, catcher)->caller_role
                                     : context->role;
}

/* The alternate stack is also in use while its handler has crossed to a stack of another's. */
static bool is_in_use(const stack_t *alternate, uintptr_t sp)
{
    const struct context *context = context_current();
    return is_on(alternate, sp) || (context->is_floating && context->top > context->bottom + 1 &&
                                    (frame_flags(context->bottom + 2) & FRAME_SIGNAL) &&
                                    is_on(alternate, context->bottom[2].callee_sp));
}

/* The copy is written with all rights, so whoever chose its place must be able to write there. */
bool signal_stack_place(struct delivery *delivery, bool wants_alternate)
{
    const struct thread *thread = thread_self();
    const stack_t *alternate = &thread->program_signal_stack;
    uint32_t role = context_current()->role;
    if (delivery->was_inside && own_stack_holds(thread->own_stack, delivery->sp)) {
        delivery->sp = thread->own_stack->caller_sp;
        role = thread->own_stack->caller_role;
    }
    /* The runtime may have just put there what it is to be left with. */
    uintptr_t top = (uintptr_t)registers_place_below(delivery->sp),
              low = (uintptr_t)alternate->ss_sp;
    delivery->interrupted->uc_stack = as_reported(*alternate, delivery->sp);
    /* The copy would show the registers to whoever set that stack. Its own handler gets none. */
    wants_alternate &=
        !role_is_kept_from(thread->signal_stack_role, role) ||
        role_holder(thread->signal_stack_role) == compartment_at((uintptr_t)delivery->handler);
    if (wants_alternate && alternate->ss_size && !is_in_use(alternate, top)) {
        top = low + alternate->ss_size;
        role = thread->signal_stack_role;
    } else if (caged_around(top - 1, role)) {
        /* Its other threads could change a copy on its own stack. */
        role = 2U * caged_around(top - 1, role)->word.id + 1;
        top = stacks_make(context_current(), libc_compartment()->word)->top - RED_ZONE_BYTES;
    } else if (memory_is_readable(top - 1)) {
        role = role_with_stack(top - 1, role);
    }
    delivery->writer = role;
    delivery->anchor = (uintptr_t *)align_down(top, sizeof top) - 1;
    delivery->shown = arch_signal_place(delivery->interrupted, (uintptr_t)delivery->anchor);
    uintptr_t first =
        (uintptr_t)registers_place_below((uintptr_t)delivery->shown - RETURN_ADDRESS_BYTES);
    bool fits = top - low > alternate->ss_size || top - low >= top - first;
    for (uintptr_t at = first; fits && at < top; at = align_up(at + 1, PAGE_BYTES))
        fits = memory_is_readable(at) && keys_may_write(at, role);
    return fits && first < top;
}

/* Where those rights can read, and no others: above the top of the role's stack. */
static struct spilled *spill_place(struct thread *thread, uint32_t rights, uint32_t role)
{
    const struct compartment *holder = role_holder(role);
    if (rights == ALL_RIGHTS)
        return &thread->own_stack->spilled;
    /* A cage's other threads could change what its checked call goes on with. */
    if (word_stack_index(holder->word) <= STACK_NATIVE || (holder->is_caged && role % 2))
        return &thread->spilled;
    return (struct spilled *)stacks_make(thread->home, holder->word)->high - 1;
}

/* sigreturn is a system call, so it is made inside. The way out of the runtime follows it. */
static void prepare_return(ucontext_t *interrupted, bool was_inside)
{
    struct thread *thread = thread_self();
    struct context *context = context_current();
    interrupted->uc_stack = arrival_stack(thread);
    /* A step must not start in that stub. Its one instruction has faulted, so is no system call. */
    thread->steps_outside = !was_inside && thread->step.opened;
    if (thread->step.opened && arch_outruns_step(*ucontext_pc(interrupted)) && !session->audit)
        violation_stop(
            "policy forbids %s to gather, scatter or load a segment register in another's "
            "memory",
            role_holder(context->role)->name);
    if (was_inside || thread->steps_outside)
        return;
    context->resumed_pc = *ucontext_pc(interrupted);
    context->opened = roles[context->role].rights & ~ucontext_rights(interrupted);
    ucontext_put_off(interrupted, &thread->resumption,
                     spill_place(thread, ucontext_rights(interrupted), context->role));
}

/* An older kernel reads uc_stack with the frame's rights, so that part alone goes on an open page.
 */
static _Noreturn void return_by(ucontext_t *frame)
{
    char *hidden = (char *)thread_self()->signal_stack + ARRIVAL_STACK_BYTES;
    if (arrival_stacks_are_open && ucontext_rights(frame) != ALL_RIGHTS)
        frame = __builtin_memcpy(hidden - offsetof(ucontext_t, uc_mcontext), frame,
                                 offsetof(ucontext_t, uc_sigmask) + sizeof(uint64_t));
    arch_enter_handler(0, NULL, (void *)frame + RETURN_ADDRESS_BYTES, false,
                       (void *)arch_signal_return);
}

/* On the runtime's own stack. The rights are worked out again, since keys may have passed on. */
static void handle_moved(int number, siginfo_t *info, ucontext_t *interrupted, bool was_inside)
{
    struct thread *thread = thread_self();
    struct jump_state jump = thread->jump;
    uint32_t rights = ucontext_rights(interrupted), rights_in_kernel = thread->rights_in_kernel;
    stack_t armed = arrival_stack(thread);
    sys(sigaltstack, &armed, NULL);
    thread->rights_in_kernel = ALL_RIGHTS;
    bool goes_on = signal_dispatch(number, info, interrupted, was_inside);

    thread = thread_self();
    thread->jump = jump;
    uint32_t now = roles[context_current()->role].rights;
    /* A call that is made again must not use a key that has passed to others meanwhile. */
    thread->rights_in_kernel = rights_in_kernel == ALL_RIGHTS ? ALL_RIGHTS : now;
    ucontext_set_rights(interrupted, goes_on && rights == ALL_RIGHTS ? ALL_RIGHTS : now);
    prepare_return(interrupted, was_inside && goes_on);
    return_by(interrupted);
}

void signal_return_by_hand(ucontext_t *interrupted)
{
    sys_mask_signals(SIG_SETMASK, ~0ULL);
    ucontext_set_rights(interrupted, roles[context_current()->role].rights);
    prepare_return(interrupted, false);
    return_by(interrupted);
}

void signal_arrive(int number, siginfo_t *info, ucontext_t *interrupted, int selector)
{
    struct thread *thread = thread_self();
    uintptr_t pc = *ucontext_pc(interrupted);
    /* The kernel blocks all signals for that entry, so only code that jumped there takes one. */
    if (pc == (uintptr_t)arch_trap ||
        (pc >= (uintptr_t)arch_signal_entry && pc < (uintptr_t)arch_signal_entry_end))
        violation_stop("policy forbids a jump into the runtime from %s",
                       role_holder(context_current()->role)->name);
    ucontext_set_rights(interrupted, ucontext_rights(interrupted));
    bool was_inside = !ucontext_catch_up(interrupted, &thread->resumption) &&
                      selector == SELECTOR_ALLOWS && !thread->steps_outside;
    thread->steps_outside = false;
    uintptr_t sp = ucontext_sp(interrupted);
    bool is_done = keys_on_signal(number, info, interrupted) ||
                   (number == SIGSYS && syscall_filter_on_signal(info, interrupted));
    if (is_done)
        prepare_return(interrupted, was_inside);
    if (is_done && !arrival_stacks_are_open)
        return;
    bool is_nested = was_inside && own_stack_holds(thread->own_stack, sp);
    ucontext_t *moved = arch_signal_place(interrupted, is_nested ? sp - RED_ZONE_BYTES
                                                                 : (uintptr_t)thread->own_stack);
    arch_copy_signal(moved, interrupted);
    if (arrival_stacks_are_open)
        arch_copy_blank_signal(interrupted, moved, false);
    if (is_done)
        return_by(moved);
    arch_enter_handler(number,
                       (siginfo_t *)((uintptr_t)info + (uintptr_t)moved - (uintptr_t)interrupted),
                       moved, was_inside, handle_moved);
}
