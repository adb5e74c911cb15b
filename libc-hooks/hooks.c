#include "libc-hooks/hooks.h"

#include <linux/prctl.h>
#include <sys/resource.h>

#include "libc-hooks/overflow.h"
#include "libc-hooks/signal_stack.h"
#include "libc-hooks/signals.h"
#include "rtld/core/object.h"
#include "rtld/core/stats.h"
#include "rtld/core/syscall_gate.h"
#include "rtld/heap/heap.h"
#include "rtld/keys/jumps.h"
#include "rtld/keys/keys.h"
#include "rtld/keys/syscalls.h"
#include "rtld/seal.h"

/* The program's start-up code must not pass for the C runtime's. It stays on the kernel's stack. */
bool hook_program_entry(const struct call *call)
{
    static bool has_started;
    if (has_started || !call->object->is_program)
        return false;
    has_started = true;
    union compartment_word program = {.all = gate_part_of(call->body)->compartment};
    struct context *context = context_current();
    context->current = word_on_stack(program, STACK_NATIVE);
    context->role = role_on_entering(context->role, compartment_of(program));
    if (compartment_of(program)->is_restricted)
        context->stacks[STACK_NATIVE].quick_limit = NEVER_QUICK;
    if (compartment_of(program)->is_filtered)
        syscall_gate_close(thread_self());
    return true;
}

static uintptr_t trampoline_target(uintptr_t address)
{
    const struct object *object = object_with_stub(address);
    const struct plan_gate *gate = object ? object_gate_at(object, address) : NULL;
    return gate ? object->base + gate->function : 0;
}

static enum hook_outcome answer(struct call *call, uintptr_t result)
{
    registers_return(call->registers, result);
    return HOOK_STAYS;
}

static enum hook_outcome hook_shared_alloc(struct call *call)
{
    const char *name = (const char *)call->registers->arguments[1];
    if (!keys_are_on || !name)
        return HOOK_CROSSES;
    keys_require((uintptr_t)name, 1, false);
    for (const struct compartment *peer = compartments; peer < compartments + compartment_count();
         peer++)
        if (strcmp(peer->name, name) == 0 ||
            (peer->local_name && strcmp(peer->local_name, name) == 0))
            return answer(call,
                          (uintptr_t)heap_allocate_shared(call->registers->arguments[0], peer,
                                                          call->registers->saved.return_address));
    return answer(call, 0);
}

enum hook_outcome hook_call(enum known_function which, struct call *call)
{
    switch (which) {
    case KNOWN_LONGJMP:
    case KNOWN_LONGJMP_CHECKED:
        hook_longjmp(call, which == KNOWN_LONGJMP_CHECKED);
    case KNOWN_MAKECONTEXT:
        return hook_makecontext(call);
    case KNOWN_SETCONTEXT:
        return hook_switch_context(call, 0);
    case KNOWN_SWAPCONTEXT:
        return hook_switch_context(call, 1);
    case KNOWN_VFORK:
        return HOOK_STAYS; /* It returns twice, and a frame can be popped only once. */
    case KNOWN_PTHREAD_CREATE:
        return hook_pthread_create(call);
    case KNOWN_PTHREAD_GETATTR:
        return hook_pthread_getattr(call);
    case KNOWN_DLOPEN:
    case KNOWN_DLMOPEN:
        return hook_dlopen(call, which == KNOWN_DLMOPEN);
    case KNOWN_DLSYM:
    case KNOWN_DLVSYM:
        return hook_dlsym(call);
    case KNOWN_DL_ITERATE_PHDR:
        return hook_dl_iterate_phdr(call);
    case KNOWN_BACKTRACE:
        return hook_backtrace(call);
    case KNOWN_FORCED_UNWIND:
        return hook_forced_unwind(call);
    case KNOWN_UNWIND_SET_IP:
        return hook_unwind_set_ip(call);
    case KNOWN_SHARED_ALLOC:
        return hook_shared_alloc(call);
    case KNOWN_CURRENT:
        return answer(call, (uintptr_t)call->caller->name);
    case KNOWN_SEAL:
        return answer(call, seal(call->caller, call->registers->arguments[0]));
    case KNOWN_UNSEAL:
        return answer(call, unseal(call->caller, call->registers->arguments[0]));
    case KNOWN_GET_TRAMPOLINE_TARGET:
        return answer(call, trampoline_target(call->registers->arguments[0]));
    case KNOWN_GET_TRUSTED_STACK:
    case KNOWN_UNWIND_TRUSTED_STACK:
    case KNOWN_IS_TRAMPOLINE:
    case KNOWN_POP_TRUSTED_STACK:
        return hook_trusted_stack(which, call);
    default:
        return HOOK_CROSSES;
    }
}

static long set_limit(const struct registers *registers, uintptr_t resource, uintptr_t limit)
{
    long result = keys_perform_syscall(registers);
    if (result == 0 && ((int)resource == RLIMIT_STACK || (int)resource == RLIMIT_AS) && limit)
        threads_refresh_stacks();
    return result;
}

static long pass_on(const struct registers *registers)
{
    const struct registers *outer = thread_self()->passed_call;
    thread_self()->passed_call = registers;
    long result = keys_perform_syscall(registers);
    thread_self()->passed_call = outer;
    return result;
}

static long dispatch(struct registers *registers)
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
        return hook_clone(registers);
    case SYS_execve:
    case SYS_execveat:
        return hook_exec(registers);
    case SYS_exit:
        hook_thread_exit((long)arguments[0]);
    case SYS_exit_group:
        stats_flush(true);
        return keys_perform_syscall(registers);
    case SYS_prctl:
        return syscall_gate_is_on && (int)arguments[0] == PR_SET_SYSCALL_USER_DISPATCH
                   ? -EPERM
                   : keys_perform_syscall(registers);
    case SYS_setrlimit:
        return set_limit(registers, arguments[0], arguments[1]);
    case SYS_prlimit64:
        return set_limit(registers, arguments[1], arguments[2]);
    default:
        return syscall_sets_context_register(registers) ? -EPERM : pass_on(registers);
    }
}

void syscall_hook(struct registers *registers)
{
    keys_open();
    if (syscall_gate_is_on)
        syscall_gate_judge(registers);
    long error = keys_judge_syscall(registers);
    /* This one reads the stack pointer, so it must be made with the caller's. */
    if ((int)registers->result == SYS_rt_sigreturn)
        registers->pc = (uintptr_t)arch_signal_return;
    else
        registers->result = (uintptr_t)(error ? error : dispatch(registers));
    keys_close();
}
