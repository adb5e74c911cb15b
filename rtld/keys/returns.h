/*
 * A share of a stack must not hand over control. So before a compartment that may write others'
 * stacks runs, the return addresses and registers that are saved there are copied to trusted
 * memory, and a frame is resumed only if they still match.
 */
#ifndef KEYS_RETURNS_H
#define KEYS_RETURNS_H

#include "trampolines/context.h"

/* Copies what the callers of all open crossings have saved, where that is not yet done. */
void returns_seal(struct context *context);

/* These stop the process if need be. They check one frame's caller; all; and one that is called
 * back. */
void returns_check(const struct context *context, struct trusted_frame *frame);
void returns_check_all(const struct context *context);
void returns_check_owner(const struct context *context, const struct compartment *owner);

/*
 * A share reaches the stacks of other threads too, so one that may wait in the kernel has all its
 * frames copied, down to the runtime's own at `sp`. The first returns what the second needs.
 */
size_t returns_seal_wait(const struct registers *registers, uintptr_t sp);
void returns_check_wait(size_t count);

void returns_release(struct context *context);

#endif
