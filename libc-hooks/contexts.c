/* ucontext coroutines. Their crossings get floating contexts (rtld/core/context.h). */
#include "libc-hooks/signals.h"
#include "rtld/core/rights.h"
#include "trampolines/access.h"
#include "trampolines/crossing.h"
#include "trampolines/follow.h"

enum hook_outcome hook_makecontext(struct call *call)
{
    const ucontext_t *coroutine = (const ucontext_t *)call->registers->arguments[0];
    rights_require((uintptr_t)coroutine, sizeof *coroutine, true);
    uintptr_t low = (uintptr_t)coroutine->uc_stack.ss_sp;
    follow_note_stack(thread_self(), (struct range){low, low + coroutine->uc_stack.ss_size});
    if (!coroutine_return_address) {
        uintptr_t stack[16];
        ucontext_t trial = {.uc_stack = {.ss_sp = stack, .ss_size = sizeof stack}};
        ((void (*)(ucontext_t *, void (*)(void), int))call->body)(&trial, arch_return, 0);
        coroutine_return_address = *(const uintptr_t *)ucontext_sp(&trial);
    }
    return HOOK_CROSSES;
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
    struct registers registers = *call->registers;
    arch_switch_context(from, target, &registers);
    follow_jump(thread, registers.sp, registers.pc);
    rights_resume(&registers);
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
