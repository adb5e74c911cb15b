#include "libc-hooks/overflow.h"

#include "launch/mailbox.h"
#include "rtld/core/rights.h"
#include "rtld/core/violation.h"

/* How far past its stack's end a large frame is taken to reach. */
#define LARGEST_FRAME_BYTES (1UL << 20)

static bool program_has_own_stacks;

void overflow_start_thread(const struct thread *thread)
{
    stack_t spare = {thread->signal_stack, 0, SIGNAL_STACK_BYTES};
    if (!thread->is_guest && !program_has_own_stacks && !keys_are_on)
        sys(sigaltstack, &spare, NULL);
}

static void withdraw(const struct thread *thread)
{
    stack_t stack = {0};
    if (sys(sigaltstack, NULL, &stack) == 0 && stack.ss_sp == thread->signal_stack)
        sys(sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

void overflow_note_action(const struct thread *thread, int number,
                          const struct kernel_sigaction *action)
{
    /* The handler of SET_ID_SIGNAL is libc's own, and runs on any stack. */
    if ((action->flags & SA_ONSTACK) && action->handler > (uintptr_t)SIG_IGN &&
        number != SET_ID_SIGNAL && !keys_are_on) {
        program_has_own_stacks = true;
        withdraw(thread);
    }
}

long hook_sigaltstack(const struct registers *registers)
{
    withdraw(thread_self());
    return syscall_perform(registers);
}

static bool has_overflowed(const struct context *context, const struct stack *stack,
                           uintptr_t address, uintptr_t sp)
{
    /* The kernel's own stack ends wherever it can grow no more. */
    bool has_known_end = !context->thread->is_first || stack != &context->stacks[STACK_NATIVE];
    return address + PAGE_BYTES >= sp && address < stack->high &&
           sp + LARGEST_FRAME_BYTES >= stack->low &&
           (!has_known_end || address < stack->low + LARGEST_FRAME_BYTES / 16);
}

void overflow_explain(uintptr_t address, ucontext_t *interrupted)
{
    struct context *context = context_current();
    if (context_is_outside(context))
        return;
    const struct stack *stack = context_stack(context, context->current);
    const char *name = compartment_of(context->current)->name;
    size_t crossings = (size_t)(context->top - context->bottom);
    bool is_trusted_stack = address - (uintptr_t)context->end < PAGE_BYTES;
    if (!is_trusted_stack && !has_overflowed(context, stack, address, ucontext_sp(interrupted)))
        return;
    mailbox_begin(LETTER_STOPPED);
    if (is_trusted_stack)
        say("stack overflow in %s: the Trusted Stack is full at a crossing depth of %lu; it is "
            "larger with a higher ulimit -s, and without ulimit -v and -d",
            name, crossings);
    else
        say("stack overflow in %s: %lu KiB are used up at a crossing depth of %lu; raise %s", name,
            (stack->high - address) / 1024, crossings,
            context->thread->is_first ? "ulimit -s" : "the thread's stack size");
    violation_say_chain();
    mailbox_send();
}
