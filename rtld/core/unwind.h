/* Walks the frames that lie between two crossings, by what the plans say that each has saved. */
#ifndef CORE_UNWIND_H
#define CORE_UNWIND_H

#include "rtld/core/context.h"
#include "rtld/core/object.h"

/* A function that is in a call: where that returns to, and its registers by then. */
struct unwinding {
    uintptr_t pc, sp, fp;
};

static inline struct unwinding unwind_caller_of(const struct trusted_frame *frame)
{
    return (struct unwinding){frame->saved.return_address, frame->caller_sp + RETURN_ADDRESS_BYTES,
                              frame->saved.frame_pointer};
}

/*
 * Goes on to the function's caller, and returns the word from which `saves` counts its slots; or
 * NULL if the frame is not described. `last` is where the oldest function has its return address.
 */
static inline const uintptr_t *unwind_step(struct unwinding *at, const struct plan_saves *saves,
                                           uintptr_t last)
{
    if (!saves || saves->kind == PLAN_FRAME_UNKNOWN)
        return NULL;
    bool is_realigned = saves->kind == PLAN_FRAME_REALIGNED;
    uintptr_t above =
        (saves->kind == PLAN_FRAME_FROM_SP ? at->sp : at->fp) + (uintptr_t)saves->offset;
    if (is_realigned)
        above = above >= at->sp && at->fp <= last ? *(const uintptr_t *)above : 0;
    if (above <= at->sp || above > last + RETURN_ADDRESS_BYTES)
        return NULL;
    const uintptr_t *return_slot = (const uintptr_t *)above - 1;
    const uintptr_t *first_slot = is_realigned ? (const uintptr_t *)at->fp : return_slot;
    if (is_realigned || saves->frame_pointer_slot)
        at->fp = *(first_slot - saves->frame_pointer_slot);
    at->pc = *return_slot;
    at->sp = above;
    return first_slot;
}

#endif
