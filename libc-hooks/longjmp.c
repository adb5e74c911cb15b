/* Every form of setjmp and longjmp. The stack pointer that setjmp saves names the frame. */
#include "libc-hooks/cleanups.h"
#include "libc-hooks/hooks.h"
#include "libc-hooks/signals.h"
#include "rtld/core/rights.h"
#include "rtld/core/violation.h"
#include "rtld/keys/cage_calls.h"
#include "trampolines/follow.h"

/* This runs only with protection keys. libc's own function then stores the registers. */
enum hook_outcome hook_setjmp(struct call *call)
{
    struct jump_buffer *buffer = (struct jump_buffer *)call->registers->arguments[0];
    struct registers after = registers_after_return(call->registers);
    __builtin_memset(after.arguments, 0, sizeof after.arguments);
    caged_require_buffer((uintptr_t)&buffer->signature, sizeof buffer->signature);
    buffer->signature = continuation_sign(&after, follow_activation(&after, false));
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
static _Noreturn void fail_check(void (*checked_jump)(void *, int))
{
    struct jump_buffer lowest = {0};
    jump_buffer_set_sp(&lowest, sizeof(uintptr_t));
    checked_jump(&lowest, 1);
    __builtin_trap();
}

void longjmp_finish(const struct jump_buffer *buffer, int value)
{
    struct thread *thread = thread_self();
    /* The C runtime jumps to the cleanups of a cancelled thread, wherever they are. */
    if (keys_are_on && !compartment_of(context_current()->current)->serves) {
        if (!thread->jump.is_allowed)
            arch_trap();
        rights_require((uintptr_t)buffer, sizeof *buffer, false);
    }
    thread->jump.is_allowed = false;
    struct continuation target = continuation_in(buffer, value);
    if (buffer->mask_was_saved)
        signals_set_mask(thread, SIG_SETMASK, &buffer->mask, NULL);
    follow_jump(thread, &target);
}

/* Cleanups are the program's code, so this runs in place of longjmp, with its caller's rights. */
static void jump_after_cleanups(const struct jump_buffer *buffer, int value,
                                const struct object *libc, uintptr_t sp)
{
    cleanups_run_until(libc, sp);
    if (keys_are_on)
        arch_enter((uintptr_t)buffer, (uintptr_t)value, 0, ENTRY_JUMP);
    longjmp_finish(buffer, value);
}

enum hook_outcome hook_longjmp(struct call *call)
{
    uintptr_t *arguments = call->registers->arguments;
    struct thread *thread = thread_self();
    struct registers target;
    if (!call->caller->serves)
        rights_require(arguments[0], sizeof(struct jump_buffer), false);
    jump_buffer_read((const struct jump_buffer *)arguments[0], &target);
    if (gate_record_of(call->body)->hook == KNOWN_LONGJMP_CHECKED &&
        is_stale(thread, position_of(thread, target.sp), target.sp, call->registers->sp)) {
        arguments[0] = call->body;
        call->registers->pc = (uintptr_t)fail_check;
        return HOOK_STAYS;
    }
    thread->jump.is_allowed = true;
    follow_note_leaving(unwind_caller_in(call->registers));
    /* It could skip the cleanups, and leave the C library a list of frames that are gone. */
    if (caged_runner() && cleanups_are_waiting(call->object))
        violation_stop("policy forbids longjmp from %s, which is caged, while the C library has a "
                       "cleanup to run",
                       call->caller->name);
    if (caged_runner())
        longjmp_finish((const struct jump_buffer *)arguments[0], (int)arguments[1]);
    arguments[2] = (uintptr_t)call->object;
    arguments[3] = target.sp;
    call->registers->pc = (uintptr_t)jump_after_cleanups;
    return HOOK_STAYS;
}
