/* ucontext coroutines. Their crossings get floating contexts (rtld/core/context.h). */
#include "libc-hooks/hooks.h"
#include "libc-hooks/signals.h"
#include "rtld/core/rights.h"
#include "trampolines/access.h"
#include "trampolines/follow.h"

/* This runs only with protection keys. libc's own function then stores the registers. */
enum hook_outcome hook_getcontext(struct call *call)
{
    ucontext_t *context = (ucontext_t *)call->registers->arguments[0];
    struct registers after = registers_after_return(call->registers);
    uint32_t signature = continuation_sign(&after, follow_activation(&after, false));
    rights_require((uintptr_t)&ucontext_signature(context), sizeof signature, true);
    ucontext_signature(context) = signature;
    return HOOK_STAYS;
}

/* libc's own would leave the registers in memory that others may write before they are signed. */
static void make_with_keys(const struct call *call, ucontext_t *coroutine)
{
    struct registers start;
    uintptr_t top = (uintptr_t)coroutine->uc_stack.ss_sp + coroutine->uc_stack.ss_size;
    size_t bytes = arch_context_stack_bytes(call->registers),
           written = bytes + 2UL * STACK_ALIGNMENT;
    rights_require(call->registers->sp, bytes, false);
    rights_require(top - written, written, true);
    arch_make_context(call->registers, top, coroutine_return_address, &start);
    ucontext_store(coroutine, &start);
    ucontext_signature(coroutine) = continuation_sign(&start, 0);
}

enum hook_outcome hook_makecontext(struct call *call)
{
    ucontext_t *coroutine = (ucontext_t *)call->registers->arguments[0];
    rights_require((uintptr_t)coroutine, sizeof *coroutine, true);
    uintptr_t low = (uintptr_t)coroutine->uc_stack.ss_sp;
    follow_note_stack(thread_self(), (struct range){low, low + coroutine->uc_stack.ss_size});
    if (!coroutine_return_address) {
        uintptr_t stack[16];
        ucontext_t trial = {.uc_stack = {.ss_sp = stack, .ss_size = sizeof stack}};
        ((void (*)(ucontext_t *, void (*)(void), int))call->body)(&trial, arch_return, 0);
        coroutine_return_address = *(const uintptr_t *)ucontext_sp(&trial);
    }
    if (!keys_are_on)
        return HOOK_CROSSES;
    make_with_keys(call, coroutine);
    return hook_answer(call, 0);
}

/* Makes the switch here, since libc's own would need the rights of both sides at once. */
static _Noreturn void switch_with_keys(struct call *call, ucontext_t *from, ucontext_t *target)
{
    rights_require((uintptr_t)from, sizeof *from, true);
    rights_require((uintptr_t)target, sizeof *target, false);
    struct thread *thread = thread_self();
    uint64_t mask = target->uc_sigmask.__val[0];
    signals_set_mask(thread, SIG_SETMASK, from == target ? NULL : &mask,
                     from ? &from->uc_sigmask.__val[0] : NULL);
    if (from) {
        struct registers after = registers_after_return(call->registers);
        ucontext_store(from, &after);
        ucontext_signature(from) = continuation_sign(&after, follow_activation(&after, false));
    }
    struct continuation next = {.signature = (uint32_t)ucontext_signature(target),
                                .source = (uintptr_t)ucontext_general_registers(target)};
    ucontext_read(target, &next.registers);
    follow_note_leaving(unwind_caller_in(call->registers));
    /* A handler is shown the instruction after a system call, which may have moved to a stub. */
    uintptr_t in_stub = registers_stub_pc(&next.registers);
    const struct object *object = object_with_stub(in_stub);
    const struct plan_move *move = object ? object_move_at(object, in_stub) : NULL;
    if (move && object->gates + move->stub == in_stub &&
        object->base + move->address == next.registers.pc)
        next.registers.pc = in_stub;
    arch_switch_float_state(from, target);
    follow_jump(thread, &next);
}

/*
 * The switch is libc's own, made from the caller's stack so that it saves the caller's registers.
 * Going back to a frame pops those above it. Going to a coroutine leaves them for when it yields.
 */
enum hook_outcome hook_switch_context(struct call *call)
{
    int target_argument = gate_record_of(call->body)->hook == KNOWN_SWAPCONTEXT;
    ucontext_t *target = (ucontext_t *)call->registers->arguments[target_argument];
    if (keys_are_on)
        switch_with_keys(call, target_argument ? (ucontext_t *)call->registers->arguments[0] : NULL,
                         target);
    struct thread *thread = thread_self();
    bool is_same = target == (ucontext_t *)call->registers->arguments[0] && target_argument;
    if (!is_same)
        follow_to(thread, position_of(thread, ucontext_sp(target)), *ucontext_pc(target));
    return HOOK_STAYS;
}
