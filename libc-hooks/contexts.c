/* ucontext coroutines. Their crossings get floating contexts (trampolines/context.h). */
#include "libc-hooks/hooks.h"
#include "rtld/object.h"
#include "trampolines/follow.h"

uintptr_t coroutine_return_address;

enum hook_outcome hook_makecontext(struct call *call)
{
    const ucontext_t *coroutine = (const ucontext_t *)call->registers->arguments[0];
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

/*
 * The switch is libc's own, made from the caller's stack so that it saves the caller's registers.
 * Going back to a frame pops those above it. Going to a coroutine leaves them for when it yields.
 */
enum hook_outcome hook_switch_context(struct call *call, int target_argument)
{
    ucontext_t *target = (ucontext_t *)call->registers->arguments[target_argument];
    struct thread *thread = thread_self();
    bool is_same = target == (ucontext_t *)call->registers->arguments[0] && target_argument;
    if (!is_same)
        follow_to(thread, position_of(thread, ucontext_sp(target)), *ucontext_pc(target));
    return HOOK_STAYS;
}
