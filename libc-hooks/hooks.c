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

#define HOOK_ROW(enumerator, library, symbol, hook) [KNOWN_##enumerator] = (hook),

hook_function *const hook_table[KNOWN_HOOK_COUNT] = {[KNOWN_STARTUP_CODE] = hook_startup_code,
                                                     HOOKED_FUNCTIONS(HOOK_ROW)};
