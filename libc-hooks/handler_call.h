/*
 * With protection keys, a signal's frame stays on the runtime's own stack. The program's handler
 * gets a copy, and only what it may change is copied back.
 */
#ifndef LIBC_HOOKS_HANDLER_CALL_H
#define LIBC_HOOKS_HANDLER_CALL_H

#include "libc-hooks/signals.h"

/* The signal's trusted frame is the top one, and all signals are blocked. */
void handler_call(const struct delivery *delivery);
/* Goes back into handler_call. `hint` claims to be that trusted frame. */
_Noreturn void handler_return(uintptr_t hint);

#endif
