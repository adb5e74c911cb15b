/* The functions and system calls that the runtime has a say in (formats/known.h lists them). */
#ifndef LIBC_HOOKS_HOOKS_H
#define LIBC_HOOKS_HOOKS_H

#include "formats/debug.h"
#include "formats/known.h"
#include "trampolines/crossing.h"

extern hook_function *const hook_table[KNOWN_HOOK_COUNT];

hook_function hook_setjmp, hook_getcontext, hook_longjmp, hook_makecontext, hook_switch_context,
    hook_pthread_create, hook_pthread_getattr, hook_dlopen, hook_dlsym, hook_dl_iterate_phdr,
    hook_backtrace, hook_forced_unwind, hook_unwind_set_ip, hook_shared_alloc, hook_current,
    hook_seal, hook_unseal, hook_trusted_stack, hook_trampoline_target;

/* For a hook that has the function's result. */
static inline enum hook_outcome hook_answer(struct call *call, uintptr_t result)
{
    registers_return(call->registers, result);
    return HOOK_STAYS;
}

/* Called from a system call's stub. Leaves the result in the registers. */
void syscall_hook(struct registers *registers);
_Noreturn void syscall_hook_with_keys(const struct registers *given);
/* The part of longjmp that needs all rights. */
_Noreturn void longjmp_finish(const struct jump_buffer *buffer, int value);
/* And that of pthread_getattr_np. */
uintptr_t threads_describe_stack(uintptr_t thread_pointer, uint16_t asker_id);
long hook_clone(struct registers *registers);
/* For seccomp, and prctl with PR_SET_SECCOMP. */
long hook_seccomp(const struct registers *registers);
long hook_exec(const struct registers *registers);
_Noreturn void hook_thread_exit(long status);

struct debug_seals seals_describe(void);

#endif
