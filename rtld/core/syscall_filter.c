#include "rtld/core/syscall_filter.h"

#include <linux/futex.h>
#include <linux/prctl.h>
#include <string.h>

#include "base/syscalls.h"
#include "policy/glob.h"
#include "rtld/core/party.h"
#include "rtld/core/rights.h"
#include "rtld/core/stats.h"
#include "rtld/core/violation.h"

/* si_code; older headers lack it. */
#define RAISED_BY_SECCOMP 1
#define RAISED_BY_DISPATCH 2
/* Looking deeper at each call would cost more than leaving the filter engaged. */
#define DEEPEST_LOOK 64

bool syscall_filter_is_on;

static void arm(struct thread *thread)
{
    /* The kernel looks at the address after a system call, which may be the last instruction. */
    size_t size = (size_t)(etext + 1 - (const char *)&__ehdr_start);
    /* With keys no instruction is exempt, or guarded code could jump to it. */
    size = keys_are_on ? 0 : size;
    long error = sys(prctl, PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON,
                     size ? &__ehdr_start : NULL, size, &thread->syscall_selector);
    if (error)
        refuse("\"syscalls\" needs Syscall User Dispatch (Linux 5.11): %s", text_error(error));
    thread->is_filter_armed = true;
}

void syscall_filter_turn_on(void)
{
    if (!syscall_filter_is_on)
        arm(thread_self());
    syscall_filter_is_on = true;
}

void syscall_filter_engage(struct thread *thread)
{
    if (!keys_are_on)
        thread->syscall_selector = SYSCALL_DISPATCH_FILTER_BLOCK;
    if (!thread->is_filter_armed)
        arm(thread);
}

void syscall_filter_end_thread(void)
{
    if (keys_are_on)
        sys(prctl, PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_OFF, 0, 0, 0);
}

void syscall_filter_start_child(struct thread *thread)
{
    thread->is_filter_armed = false;
    if (syscall_filter_is_on)
        syscall_filter_engage(thread);
}

/* A signal's handler may have interrupted a crossing that had just engaged the filter. */
static bool may_disengage(const struct thread *thread)
{
    const struct context *context = context_current();
    if (keys_are_on || context != thread->home || context->top - context->bottom > DEEPEST_LOOK ||
        compartment_of(context->current)->is_filtered ||
        (thread->creator && thread->creator->is_filtered))
        return false;
    for (const struct trusted_frame *frame = context->top; frame > context->bottom; frame--)
        if ((frame_flags(frame) & FRAME_SIGNAL) || compartment_of(frame->caller)->is_filtered)
            return false;
    return true;
}

/* As the kernel does: the thread ends, and if it was the last, the process shows SIGKILL. */
static void end_strict_thread(ucontext_t *interrupted)
{
    if (!threads_first()->next)
        sys(tgkill, sys_pid(), sys_tid(), SIGKILL);
    ucontext_replace_call(interrupted, SYS_exit, 128 + SIGKILL);
    ucontext_send_to_syscall_hook(interrupted);
}

bool syscall_filter_on_signal(const siginfo_t *info, ucontext_t *interrupted)
{
    if (info->si_code == RAISED_BY_SECCOMP && info->si_errno == STRICT_MODE_TRAP) {
        end_strict_thread(interrupted);
        return true;
    }
    if (!syscall_filter_is_on || info->si_code != RAISED_BY_DISPATCH)
        return false;
    if (info->si_arch != ARCH_AUDIT_NAME)
        violation_stop("policy forbids system calls by another ABI than " ARCH_NAME "'s");
    stats_count_trap(TRAP_FOR_SYSCALL);
    struct thread *thread = thread_self();
    if (may_disengage(thread))
        thread->syscall_selector = SYSCALL_DISPATCH_FILTER_ALLOW;
    ucontext_send_to_syscall_hook(interrupted);
    return true;
}

static bool has_own_limit(const struct compartment *compartment)
{
    return compartment->has_syscall_rule || compartment->is_learned;
}

static bool works_for_caller(const struct compartment *compartment, bool is_for_paths)
{
    return compartment == libc_compartment() ||
           (is_for_paths ? compartment->is_language_runtime && !compartment->has_paths
                         : compartment->serves && !has_own_limit(compartment));
}

/* NULL if libc was called by nobody: it is then running a thread, or a signal's handler. */
static const struct compartment *nearest_caller(bool is_for_paths, bool *is_in_handler)
{
    const struct context *context = context_current();
    const struct compartment *caller = compartment_of(context->current);
    *is_in_handler = false;
    for (const struct trusted_frame *frame = context->top; works_for_caller(caller, is_for_paths);
         frame--) {
        if (frame <= context->bottom || (*is_in_handler = frame_flags(frame) & FRAME_SIGNAL))
            return NULL;
        caller = compartment_of(frame->caller);
    }
    return caller;
}

/* A library that runs with a confined caller's rights makes only that caller's system calls. */
static const struct compartment *or_lender(const struct compartment *compartment)
{
    const struct compartment *holder = role_holder(context_current()->role);
    return compartment->borrows_rights && holder->is_confined && !has_own_limit(compartment)
               ? holder
               : compartment;
}

const struct compartment *syscall_filter_client(struct thread *thread)
{
    bool is_in_handler;
    const struct compartment *caller = nearest_caller(false, &is_in_handler);
    return caller                              ? or_lender(caller)
           : thread->creator && !is_in_handler ? thread->creator
                                               : libc_compartment();
}

const struct compartment *syscall_filter_path_user(const struct compartment *subject)
{
    bool is_in_handler;
    const struct compartment *caller =
        works_for_caller(subject, true) ? nearest_caller(true, &is_in_handler) : NULL;
    return caller ? caller : subject;
}

/*
 * Some harmless functions of libc read a file of their own, such as a time zone's, or name or
 * signal their thread. An unlisted library has no rule that could allow that.
 */
static bool is_for_harmless_function(const struct registers *registers)
{
    const struct context *context = context_current();
    const struct object *object =
        context->top > context->bottom ? object_with_stub(context->top->entered) : NULL;
    const char *name = object ? object_function_name(object, context->top->entered) : "";
    int number = (int)registers->result, first = (int)syscall_argument(registers, 0);
    if (number == SYS_openat)
        return !(syscall_argument(registers, 2) & (O_ACCMODE | O_CREAT | O_TRUNC)) && *name &&
               !policy_glob_match("*open*", name) && strcmp(name, "syscall") != 0;
    return number == SYS_prctl ? first == PR_SET_NAME || first == PR_GET_NAME
                               : number == SYS_tgkill && first == sys_pid();
}

/* What libc does to start and end any thread is not its creator's doing. */
static bool is_housekeeping(int number)
{
    bool is_in_handler;
    return (number == SYS_rseq || number == SYS_set_robust_list || number == SYS_rt_sigprocmask ||
            number == SYS_futex || number == SYS_madvise || number == SYS_munmap ||
            number == SYS_exit) &&
           !nearest_caller(false, &is_in_handler);
}

/* libc-hooks/backtrace.c runs with its caller's rights, and may need room for a long list. */
static bool is_for_backtrace(int number, uintptr_t pc)
{
    return runtime_holds(pc) && !caged_runner() && (number == SYS_mmap || number == SYS_munmap);
}

/* libc sets its own handlers at the first pthread_create and pthread_cancel, whoever calls. */
static bool sets_own_handler(const struct registers *registers)
{
    int signal = (int)syscall_argument(registers, 0);
    return registers->result == SYS_rt_sigaction &&
           (signal == CANCEL_SIGNAL || signal == SET_ID_SIGNAL);
}

/* Whether libc must wait for a lock of its own depends on other threads, not on its caller. */
static bool waits_for_own_lock(const struct registers *registers)
{
    uintptr_t word = syscall_argument(registers, 0);
    int command = (int)syscall_argument(registers, 1) & FUTEX_CMD_MASK;
    const struct object *object = object_at(word);
    return registers->result == SYS_futex &&
           (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET || command == FUTEX_WAKE) &&
           object && object_compartment(object, 0) == libc_compartment();
}

/* Returns whether the call is to fail. */
static bool deny_by(const struct policy_table *table, struct party subject, struct denial *denial)
{
    bool is_direct = denial->kind == DENIED_DIRECT_SYSCALL;
    denial->table = table;
    denial->rule = policy_syscall_denial(table, subject.name, denial->symbol, is_direct);
    return denial->rule && violation_deny(denial);
}

/*
 * Whether a call needs a grant even if no `syscalls` rule applies. A program that a confined
 * compartment starts could attack its parent.
 */
static bool needs_rule(const struct compartment *subject, int number, bool is_direct)
{
    return subject->is_confined && (is_direct || number == SYS_execve || number == SYS_execveat);
}

const struct compartment *syscall_filter_judge(const struct registers *registers)
{
    int number = (int)registers->result;
    uintptr_t pc = registers->saved.return_address - 1;
    const struct compartment *owner = compartment_at(pc);
    bool is_direct = owner != libc_compartment() && !process_is_in_vdso(pc) && !runtime_holds(pc);
    const struct compartment *subject =
        /* Confined code can jump to anyone's instruction. */
        !is_direct || (keys_are_on && confined_holder())
            ? syscall_filter_client(thread_self())
            : or_lender(owner ? owner : compartment_of(context_current()->current));
    bool is_repeatable = !is_direct &&
                         (unsigned)number / 64 < COUNT_OF(subject->allowed_syscalls) &&
                         !(subject->is_group && subject->has_embedded_policy);
    uint64_t *allowed =
        compartments[subject->word.id].allowed_syscalls + (is_repeatable ? number / 64 : 0);
    uint64_t bit = is_repeatable ? 1UL << number % 64 : 0;
    /* The kernel itself calls for sigreturn and restart_syscall, so no rule need allow them. */
    if ((*allowed & bit) || !(has_own_limit(subject) || needs_rule(subject, number, is_direct)) ||
        number == SYS_rt_sigreturn || number == SYS_restart_syscall ||
        (!is_direct && (is_housekeeping(number) || is_for_backtrace(number, pc) ||
                        waits_for_own_lock(registers) || sets_own_handler(registers) ||
                        (subject->is_unlisted && is_for_harmless_function(registers)))))
        return subject;

    char unlisted[SYSCALL_NAME_BYTES];
    struct party party = party_of_compartment(subject, pc);
    struct denial denial = {.kind = is_direct ? DENIED_DIRECT_SYSCALL : DENIED_SYSCALL,
                            .symbol = syscall_name(number, unlisted),
                            .subject = subject->name,
                            .owner = "",
                            .may_fail = syscall_may_fail(subject, number)};
    bool has_rule = subject->has_syscall_rule && !subject->is_learned;
    bool fails =
        (!has_rule && violation_deny(&denial)) || deny_by(session_policy(session), party, &denial);
    is_repeatable &= has_rule && !denial.rule;
    fails = fails || deny_by(object_policy(party.object), party, &denial);
    if (is_repeatable && !denial.rule)
        __atomic_or_fetch(allowed, bit, __ATOMIC_RELAXED);
    return fails ? NULL : subject;
}
