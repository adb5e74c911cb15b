/*
 * What an unwinder finds at a crossing, and where it lands. It believes tables and stacks that a
 * confined compartment can forge. So with protection keys it never leaves one: the runtime returns
 * to the caller by the trusted frame, and raises the exception again there, with that one's rights.
 */
#ifndef TRAMPOLINES_EXCEPTIONS_H
#define TRAMPOLINES_EXCEPTIONS_H

#include <stdbool.h>
#include <stdint.h>

/*
 * `sp` is the callee's and `type` the exception's, or 0 if unknown. `exception` is 0 while a
 * handler is only searched for; the result then says that one is known to lie beyond.
 */
bool exceptions_meet_crossing(uintptr_t sp, uintptr_t exception, uintptr_t type);
/* From arch_landing_pad: goes on to a handler, without the rights of the C runtime. */
_Noreturn void exceptions_land(uintptr_t exception, uintptr_t selector);

#endif
