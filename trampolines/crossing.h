/* The general path of a crossing: what the trampolines' assembly calls for all but the plainest. */
#ifndef TRAMPOLINES_CROSSING_H
#define TRAMPOLINES_CROSSING_H

#include "rtld/core/party.h"
#include "rtld/core/thread.h"

/* Either way the call goes on with its registers as the hook left them. */
enum hook_outcome {
    HOOK_CROSSES,
    HOOK_STAYS, /* It runs in the caller's compartment, on the caller's stack. */
};

/* Runs in the caller's compartment, once the policy has allowed the call. */
typedef enum hook_outcome hook_function(struct call *call);

/* Before the first call. A gate's `hook` indexes the table, which has NULL for no hook. */
void crossing_start(hook_function *const table[KNOWN_HOOK_COUNT]);

/* Pushes and returns a frame; or returns NULL if the call is to go on where it is. */
struct trusted_frame *crossing_enter(struct registers *registers);

/* Pops a flagged frame, on the caller's stack. */
void crossing_finish(void);

/* With protection keys, these stand for the others. The first returns only if the call stays. */
void crossing_enter_with_keys(struct registers *given);
_Noreturn void crossing_return_with_keys(const struct registers *given);

/* For a return that did not name the top frame: makes it the top, and names it. */
void crossing_find_frame(struct registers *registers);

/* Gives a tail call its caller's caller, as it has natively, and continues there at the pc. */
_Noreturn void crossing_leave_for(struct registers *registers);

#endif
