/*
 * A share of a stack must not hand over control. So before a compartment that may write others'
 * stacks runs, the return addresses and registers that are saved there are copied to trusted
 * memory, and a frame is resumed only if they still match.
 */
#ifndef CORE_FRAME_CHECK_H
#define CORE_FRAME_CHECK_H

#include "rtld/core/context.h"

/* Whether any stack is shared for writing. */
extern bool stacks_are_shared;

/* Copies what the callers of all open crossings have saved, where that is not yet done. */
void frame_check_copy(struct context *context);

/* Stops the process if what a frame's caller saved has changed. */
void frame_check(const struct context *context, struct trusted_frame *frame);
/* The same for every open frame. */
void frame_check_all(const struct context *context);
/* The same for the newest frames of a compartment that is about to be called back. */
void frame_check_owner(const struct context *context, const struct compartment *owner);

/*
 * A share reaches the stacks of other threads too, so one that may wait in the kernel has all its
 * frames copied. The first returns what the second needs.
 */
size_t frame_check_copy_for_wait(const struct registers *registers);
void frame_check_after_wait(size_t count);

void frame_check_release(struct context *context);

#endif
