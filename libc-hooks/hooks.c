#include "libc-hooks/hooks.h"

#include "libc-hooks/unmatched.h"
#include "rtld/core/sleepers.h"

/* vfork returns twice, and a frame can be popped only once. */
static enum hook_outcome hook_vfork(struct call *call)
{
    (void)call;
    return HOOK_STAYS;
}

/* A program's own exit handlers may close standard error. */
static enum hook_outcome hook_exit(struct call *call)
{
    (void)call;
    unmatched_report();
    return HOOK_CROSSES;
}

/* Where nothing is enforced or counted, a library that is never called is spared a stack. */
static enum hook_outcome hook_startup_code(struct call *call)
{
    (void)call;
    return sleepers_are_allowed() ? HOOK_STAYS : HOOK_CROSSES;
}

hook_function *const hook_table[KNOWN_HOOK_COUNT] = {
    [KNOWN_STARTUP_CODE] = hook_startup_code,
    [KNOWN_SETJMP] = hook_setjmp,
    [KNOWN_GETCONTEXT] = hook_getcontext,
    [KNOWN_LONGJMP] = hook_longjmp,
    [KNOWN_LONGJMP_CHECKED] = hook_longjmp,
    [KNOWN_MAKECONTEXT] = hook_makecontext,
    [KNOWN_SETCONTEXT] = hook_switch_context,
    [KNOWN_SWAPCONTEXT] = hook_switch_context,
    [KNOWN_EXIT] = hook_exit,
    [KNOWN_VFORK] = hook_vfork,
    [KNOWN_PTHREAD_CREATE] = hook_pthread_create,
    [KNOWN_PTHREAD_GETATTR] = hook_pthread_getattr,
    [KNOWN_DLOPEN] = hook_dlopen,
    [KNOWN_DLMOPEN] = hook_dlopen,
    [KNOWN_DLSYM] = hook_dlsym,
    [KNOWN_DLVSYM] = hook_dlsym,
    [KNOWN_DL_ITERATE_PHDR] = hook_dl_iterate_phdr,
    [KNOWN_BACKTRACE] = hook_backtrace,
    [KNOWN_FORCED_UNWIND] = hook_forced_unwind,
    [KNOWN_UNWIND_SET_IP] = hook_unwind_set_ip,
    [KNOWN_SHARED_ALLOC] = hook_shared_alloc,
    [KNOWN_CURRENT] = hook_current,
    [KNOWN_SEAL] = hook_seal,
    [KNOWN_UNSEAL] = hook_unseal,
    [KNOWN_GET_TRUSTED_STACK] = hook_trusted_stack,
    [KNOWN_UNWIND_TRUSTED_STACK] = hook_trusted_stack,
    [KNOWN_IS_TRAMPOLINE] = hook_trusted_stack,
    [KNOWN_POP_TRUSTED_STACK] = hook_trusted_stack,
    [KNOWN_GET_TRAMPOLINE_TARGET] = hook_trampoline_target,
};
