/* Every form of setjmp and longjmp. The stack pointer that setjmp saves names the frame. */
#include "libc-hooks/cleanups.h"
#include "libc-hooks/signals.h"
#include "rtld/core/rights.h"
#include "trampolines/crossing.h"
#include "trampolines/follow.h"

/* This runs only with protection keys. libc's own function then stores the registers. */
enum hook_outcome hook_setjmp(struct call *call)
{
    struct jump_buffer *buffer = (struct jump_buffer *)call->registers->arguments[0];
    struct registers after = registers_after_return(call->registers);
    __builtin_memset(after.arguments, 0, sizeof after.arguments);
    rights_require((uintptr_t)&buffer->signature, sizeof buffer->signature, true);
    buffer->signature = continuation_sign(&after);
    return HOOK_STAYS;
}

/* Whether the function that called setjmp has returned since. */
static bool is_stale(struct thread *thread, struct position target, uintptr_t sp, uintptr_t own_sp)
{
    struct context *context = target.context;
    if (!context) {
        for (size_t i = STACK_NATIVE; i < compartment_stack_count(); i++)
            if (stack_holds(&thread->home->stacks[i], sp))
                return !follow_is_carved(thread, sp);
        return false;
    }
    if (target.frame == context->top)
        return context == context_current() && sp < own_sp;
    return sp < context_frame_after(context, target.frame)->caller_sp;
}

/* Has libc's own check fail, so that the message and the signal are the native ones. */
static _Noreturn void fail_check(const struct call *call)
{
    struct jump_buffer lowest = {0};
    jump_buffer_set_sp(&lowest, sizeof(uintptr_t));
    rights_close();
    ((void (*)(void *, int))call->body)(&lowest, 1);
    __builtin_trap();
}

enum hook_outcome hook_longjmp(struct call *call)
{
    bool is_checked = gate_record_of(call->body)->hook == KNOWN_LONGJMP_CHECKED;
    const struct jump_buffer *buffer = (const struct jump_buffer *)call->registers->arguments[0];
    struct thread *thread = thread_self();
    /* The C runtime jumps to the cleanups of a cancelled thread, wherever they are. */
    if (!call->caller->serves)
        rights_require((uintptr_t)buffer, sizeof *buffer, false);
    struct continuation target = continuation_in(buffer, (int)call->registers->arguments[1]);
    uintptr_t sp = target.registers.sp;
    if (is_checked && is_stale(thread, position_of(thread, sp), sp, call->registers->sp))
        fail_check(call);

    rights_close();
    cleanups_run_until(call->object, sp);
    rights_open();
    if (buffer->mask_was_saved)
        signals_set_mask(thread, SIG_SETMASK, &buffer->mask, NULL);
    follow_jump(thread, &target);
}
