/* The functions and system calls that the runtime has a say in (formats/known.h lists them). */
#ifndef LIBC_HOOKS_HOOKS_H
#define LIBC_HOOKS_HOOKS_H

#include "formats/known.h"
#include "trampolines/crossing.h"

/* Either way the call goes on with its registers as the hook left them. */
enum hook_outcome {
    HOOK_CROSSES,
    HOOK_STAYS, /* It runs in the caller's compartment, on the caller's stack. */
};

/* Runs in the caller's compartment, once the policy has allowed the call. */
enum hook_outcome hook_call(enum known_function which, struct call *call);

/* Returns false if this is not the start of the process. */
bool hook_program_entry(const struct call *call);

_Noreturn void hook_longjmp(struct call *call, bool is_checked);
enum hook_outcome hook_forced_unwind(struct call *call);
enum hook_outcome hook_backtrace(struct call *call);
enum hook_outcome hook_trusted_stack(enum known_function which, struct call *call);
enum hook_outcome hook_makecontext(struct call *call);
enum hook_outcome hook_switch_context(struct call *call, int target_argument);
enum hook_outcome hook_pthread_create(struct call *call);
enum hook_outcome hook_pthread_getattr(struct call *call);
enum hook_outcome hook_dlopen(struct call *call, int name_argument);
enum hook_outcome hook_dlsym(struct call *call);
enum hook_outcome hook_dl_iterate_phdr(struct call *call);

/* Where a function that makecontext started returns to; 0 until there is one. */
extern uintptr_t coroutine_return_address;

/* Called from a system call's stub. Leaves the result in the registers. */
void syscall_hook(struct registers *registers);
long hook_clone(struct registers *registers);
long hook_exec(const struct registers *registers);
_Noreturn void hook_thread_exit(long status);

#endif
