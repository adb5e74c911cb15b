/* Where each system call arrives that a stub redirects, or that the system-call filter stops. */
#include <linux/prctl.h>
#include <string.h>

#include "libc-hooks/held_descriptors.h"
#include "libc-hooks/hooks.h"
#include "libc-hooks/overflow.h"
#include "libc-hooks/paths.h"
#include "libc-hooks/signal_stack.h"
#include "libc-hooks/unmatched.h"
#include "rtld/core/sleepers.h"
#include "rtld/core/stats.h"
#include "rtld/core/syscall_filter.h"
#include "rtld/core/violation.h"
#include "rtld/heap/world.h"
#include "rtld/heap/written.h"
#include "rtld/keys/syscalls.h"
#include "trampolines/patches.h"
#include "trampolines/stacks.h"

static long set_limit(const struct registers *registers, uintptr_t resource, uintptr_t limit)
{
    long result = keys_perform_syscall(registers);
    if (result == 0 && ((int)resource == RLIMIT_STACK || (int)resource == RLIMIT_AS) && limit) {
        stacks_refresh();
        heap_note_limit();
    }
    return result;
}

static long pass_on(const struct registers *registers)
{
    if (!thread_self()->heap)
        return keys_perform_syscall(registers);
    written_make_way(registers);
    /* A sweep must not have memory moved under it. Such a call is never interrupted. */
    if (keys_is_mapping_call((int)registers->result))
        return keys_perform_syscall(registers);
    struct vectors room;
    world_rest(&room);
    long result = keys_perform_syscall(registers);
    world_wake();
    return result;
}

/*
 * No sweep can begin while the only thread is in a call, so later calls of this number need not
 * come here. The two exceptions are those of written_make_way.
 */
static void let_pass_while_alone(uintptr_t number)
{
    const struct thread *self = thread_self();
    if (!self->next && threads_first() == self && number < DIRECT_SYSCALL_COUNT &&
        number != SYS_ioctl && number != SYS_mremap)
        arch_direct_syscalls[number / 64] |= 1UL << number % 64;
}

static long protect(const struct registers *registers)
{
    long result = pass_on(registers);
    if (result == 0 && (registers->arguments[2] & PROT_WRITE))
        patches_expect(registers->arguments[0], registers->arguments[1]);
    if (result == 0 && !(~registers->arguments[2] & (PROT_WRITE | PROT_EXEC)))
        sleepers_note_writable(registers->arguments[0]);
    return result;
}

/*
 * From 2.41, glibc cancels a thread that its signal finds at this call, or whose call fails with
 * EINTR. It does not find one whose call the runtime is making.
 */
static bool is_cancellation_point(const struct registers *registers)
{
    uintptr_t end = registers->saved.return_address;
    const struct object *object = object_at(end);
    return object && end == object_known(object, KNOWN_CANCELLATION_POINT);
}

static long control_processor(const struct registers *registers)
{
    if (syscall_starts_shadow_stack(registers))
        say("%s runs without the shadow stack that it asked for: a crossing replaces return "
            "addresses",
            process_program_name());
    else if (!syscall_sets_context_register(registers))
        return pass_on(registers);
    return -EPERM;
}

/* `subject` is NULL while no compartment is filtered. */
static long dispatch(struct registers *registers, const struct compartment *subject)
{
    const uintptr_t *arguments = registers->arguments;
    switch ((int)registers->result) {
    case SYS_rt_sigaction:
        return hook_sigaction(registers);
    case SYS_rt_sigprocmask:
        return hook_sigprocmask(registers);
    case SYS_sigaltstack:
        return keys_are_on ? signal_stack_change(registers) : hook_sigaltstack(registers);
    case SYS_clone:
    case SYS_clone3:
    case SYS_fork:
    case SYS_vfork:
        memset(arch_direct_syscalls, 0, sizeof arch_direct_syscalls);
        return hook_clone(registers);
    case SYS_execve:
    case SYS_execveat:
        return confined_holder() && !paths_shut_out_child() ? -EPERM : hook_exec(registers);
    case SYS_exit:
        held_descriptors_forget_thread();
        hook_thread_exit((long)arguments[0]);
    case SYS_exit_group:
        unmatched_report();
        stats_flush(true);
        return keys_perform_syscall(registers);
    case SYS_prctl:
        if (syscall_filter_is_on && (int)arguments[0] == PR_SET_SYSCALL_USER_DISPATCH)
            return -EPERM;
        return (int)arguments[0] == PR_SET_SECCOMP ? hook_seccomp(registers) : pass_on(registers);
    case SYS_rseq: /* As launch/launch.c explains. */
        return keys_are_on ? -ENOSYS : pass_on(registers);
    case SYS_seccomp:
        return hook_seccomp(registers);
    case SYS_mprotect:
        return protect(registers);
    case SYS_setrlimit:
        return set_limit(registers, arguments[0], arguments[1]);
    case SYS_prlimit64:
        return set_limit(registers, arguments[1], arguments[2]);
    case SYS_arch_prctl:
        return control_processor(registers);
    default:
        let_pass_while_alone(registers->result);
        if (is_cancellation_point(registers))
            registers->is_cancelled = &thread_self()->is_cancelled;
        return subject ? paths_perform(subject, registers, pass_on) : pass_on(registers);
    }
}

/* A filter that traps or kills a thread must find no lock held, and no signal blocked. */
static long perform(struct registers *registers, const struct compartment *subject)
{
    long result = dispatch(registers, subject);
    return result == -EUNLOCK ? syscall_perform(registers) : result;
}

/*
 * A ring would get past the keys and `paths`. If a rule allows the call all the same, the kernel
 * seems to lack it: libuv asks for one at each start, and does without.
 */
static bool is_ring_withheld(const struct registers *registers, const struct compartment *subject)
{
    if ((int)registers->result != SYS_io_uring_setup || !subject)
        return false;
    return keys_are_on && role_is_guarded(context_current()->role)
               ? subject->has_syscall_rule || subject->is_learned
               : subject->has_syscall_rule && subject->has_paths && !subject->is_learned;
}

static void serve(struct registers *registers)
{
    if (violation_ending_pid)
        violation_wait_if_ending();
    bool is_filtered = syscall_filter_is_on;
    const struct compartment *subject = is_filtered ? syscall_filter_judge(registers) : NULL;
    if (is_ring_withheld(registers, subject)) {
        registers->result = (uintptr_t)-ENOSYS;
        return;
    }
    if ((is_filtered && !subject) || !keys_judge_syscall(registers)) {
        /* Whatever brk returns is taken for the new break, and after 0 libc asks again. */
        registers->result = (int)registers->result == SYS_brk ? 0 : (uintptr_t)-EPERM;
        return;
    }
    /* sigreturn reads the stack pointer, so it must be made with the caller's. */
    if ((int)registers->result == SYS_rt_sigreturn && keys_are_on)
        signal_return_by_hand((ucontext_t *)registers->sp);
    if ((int)registers->result == SYS_rt_sigreturn)
        registers->pc = (uintptr_t)arch_signal_return;
    else
        registers->result = (uintptr_t)perform(registers, subject);
}

/* A vfork child writes over what is on the caller's stack, so this does not go back there. */
static _Noreturn void serve_on_hook_stack(const struct registers *given)
{
    struct registers registers = *given;
    struct thread *thread = thread_self();
    serve(&registers);
    thread->hook_stack_user = NULL;
    rights_resume(&registers);
}

/* A stack that the program made may be nearly full: Go leaves a system call some 600 bytes. */
static bool needs_hook_stack(const struct registers *registers)
{
    struct context *context = context_current();
    if (stack_holds(context_stack(context, context->current), registers->sp) &&
        !(context->top == context->bottom && context->thread->has_foreign_stack))
        return false;
#define IS_NUMBER(name) number == SYS_##name ||
    int number = (int)registers->result;
    /* A thread's end unmaps that stack. libc's swapcontext would leave handlers suspended on it. */
    return (HOOKED_SYSCALLS(IS_NUMBER) syscall_filter_is_on) &&
           (number != SYS_exit || context->thread->is_guest) &&
           compartment_at(registers->saved.return_address) != libc_compartment();
}

void syscall_hook(struct registers *registers)
{
    if (needs_hook_stack(registers) && !thread_self()->hook_stack_user) {
        thread_self()->hook_stack_user = registers;
        arch_move_to_stack(registers, serve_on_hook_stack, thread_self()->signal_stack);
    }
    serve(registers);
}

void syscall_hook_with_keys(const struct registers *given)
{
    struct registers registers;
    rights_take_registers(&registers, given);
    registers.sp += RED_ZONE_BYTES;
    registers.is_cancelled = NULL;
    IN_ORDER();
    thread_self()->own_stack->syscall = &registers;
    serve(&registers);
    rights_resume(&registers);
}
