/* Brings the runtime's state into line with where a thread really is, after a jump or a switch. */
#ifndef TRAMPOLINES_FOLLOW_H
#define TRAMPOLINES_FOLLOW_H

#include "rtld/core/thread.h"
#include "rtld/keys/continuations.h"

/* Where a stack pointer belongs. Both are NULL for a foreign stack. */
struct position {
    struct context *context;
    struct trusted_frame *frame;
};

struct position position_of(struct thread *thread, uintptr_t sp);
/* Both are NULL unless `hint` is an open frame. */
struct position position_of_frame(struct thread *thread, uintptr_t hint);

/*
 * Goes on at a position, popping the frames that were left. On a foreign stack, `pc` says who runs.
 */
struct context *follow_to(struct thread *thread, struct position position, uintptr_t pc);

/* Makes a jump that the program asks for. With protection keys it is checked first. */
_Noreturn void follow_jump(struct thread *thread, struct continuation *target);
/* The same, for one that shows only at the next crossing. */
struct context *follow_unseen_jump(uintptr_t sp, uintptr_t pc);

/*
 * For a callee that is returning, or making a tail call: makes its frame the top one. `hint` is its
 * frame pointer, which it should have kept; `callee_sp` is where it had its return address.
 */
struct context *follow_return(uintptr_t hint, uintptr_t callee_sp);

/* Notes a coroutine's stack, in case it is an array on one of the thread's own. */
void follow_note_stack(struct thread *thread, struct range stack);
bool follow_is_carved(const struct thread *thread, uintptr_t sp);

/*
 * Before a jump, or a signal's handler on another stack. No crossing then shows how far the
 * thread's own frames reach. The pc is 0 unless the newest is in a call.
 */
void follow_note_leaving(struct unwinding from);
static inline void follow_note_return(struct thread *thread)
{
    if (context_current() == thread->home)
        thread->left_home = (struct unwinding){0};
}
/*
 * Where the function with these registers was called from, and how deep; 0 if that is unknown, or
 * if it has returned before the jump.
 */
uint64_t follow_activation(const struct registers *registers, bool is_for_jump);

#endif
