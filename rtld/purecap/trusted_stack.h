/*
 * The Trusted Stack: a frame for each open crossing. Trampolines push and pop frames on their own.
 * The loader pushes one to call a function itself, and drops them for longjmp.
 */
#ifndef PURECAP_TRUSTED_STACK_H
#define PURECAP_TRUSTED_STACK_H

#include "rtld/purecap/compartment.h"
#include "rtld/purecap/target.h"

#define MOST_FRAMES 2048

struct trusted_frame {
    struct capability fp, pc, others[11], sp; /* The caller's. */
    struct capability callee;                 /* Its entry in the Stack Lookup Table. */
    struct capability callee_top;             /* What that held when it was called. */
    /* If frames are sealed, the next and the one before; else zeros to clear registers with. */
    struct capability links[2];
    uint64_t floating[8]; /* The caller's, once the program uses them. */
};

AT_OFFSET(struct trusted_frame, pc, FRAME_PC);
AT_OFFSET(struct trusted_frame, others, FRAME_OTHERS);
AT_OFFSET(struct trusted_frame, sp, FRAME_SP);
AT_OFFSET(struct trusted_frame, callee, FRAME_CALLEE);
AT_OFFSET(struct trusted_frame, callee_top, FRAME_CALLEE_TOP);
AT_OFFSET(struct trusted_frame, links, FRAME_LINKS);
AT_OFFSET(struct trusted_frame, floating, FRAME_FLOATING);
_Static_assert(sizeof(struct trusted_frame) == FRAME_BYTES, "FRAME_BYTES");

/* Code that the loader has set aside, at any instruction, to call a function. */
struct interruption {
    struct registers registers;
    struct floating_registers floating;
    struct capability tops[MOST_COMPARTMENTS];         /* The Stack Lookup Table as it was. */
    struct capability handler_tops[MOST_COMPARTMENTS]; /* And as the function finds it. */
    const struct trusted_frame *frame;   /* The loader's; NULL if this is not in use. */
    const struct compartment *principal; /* On whose behalf the call is made. */
};

enum interruption_kind {
    INTERRUPTION_START,  /* A resolver, a constructor or the program's entry. */
    INTERRUPTION_FINISH, /* A destructor. It takes the place of whatever called exit. */
    INTERRUPTION_SIGNAL,
    INTERRUPTION_KINDS,
};

/* Types from `first_seal` on are not colors. */
void trusted_stack_start(uint64_t first_seal);
uint64_t trusted_stack_seal(enum seal which);

const struct trusted_frame *trusted_stack_top(void);
bool trusted_stack_is_full(void);

static inline struct compartment *frame_callee(const struct trusted_frame *frame)
{
    return compartment_of_entry(&frame->callee);
}

static inline struct compartment *running_compartment(void)
{
    return frame_callee(trusted_stack_top());
}

/* The frame of the nearest compartment below, or NULL. */
const struct trusted_frame *frame_before(const struct trusted_frame *frame);

/* These two are for a trampoline that has stopped at trampolines_load_stack. */
static inline const struct trusted_frame *frame_being_made(void)
{
    return (const struct trusted_frame *)target.previous_frame->address + 1;
}

void trusted_stack_note_caller(const struct compartment *caller);

/* The running compartment; if that is libc, the one that it works for. */
const struct compartment *trusted_stack_principal(void);

/* Sets the running code aside, and prepares to call the trampoline `function` with no argument. */
void trusted_stack_interrupt(enum interruption_kind kind, const struct capability *function,
                             const struct compartment *principal);
bool trusted_stack_is_interrupted(enum interruption_kind kind);
/* Which of those calls has just returned; INTERRUPTION_KINDS if none can have. */
enum interruption_kind trusted_stack_returned(void);
void trusted_stack_resume(enum interruption_kind kind);

/* Whether a jump may make `frame` the top one: it is a compartment's, and its call is open. */
bool trusted_stack_has(const struct trusted_frame *frame);
/* Drops the newer frames, and with them a signal's. `sp` is where the frame's callee goes on. */
void trusted_stack_unwind(const struct trusted_frame *frame, const struct capability *sp);

#endif
