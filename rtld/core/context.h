/*
 * A context is one abstract stack: a Trusted Stack with a frame for each open crossing, and a Stack
 * Lookup Table with each compartment's stack. A register (machine.h) points at the one in use.
 *
 *     home       each thread's own
 *     floating   borrowed from a pool for a crossing that starts on a stack we did not make, such
 *                as a coroutine's, and given back when that crossing returns
 *     outside    each thread's stand-in while it runs on such a stack; it has no frames or stacks
 *
 * Code can also jump and switch stacks unseen. So each crossing checks that the stack pointer is on
 * the running compartment's stack, and follow.h finds out where the thread is if it is not.
 */
#ifndef CORE_CONTEXT_H
#define CORE_CONTEXT_H

#include "machine.h"
#include "rtld/core/compartment.h"

/* The trampolines read and write these from assembly, and signal handlers in the middle of C. */
#define IN_ORDER() __atomic_signal_fence(__ATOMIC_SEQ_CST)

struct stack {
    uintptr_t top;         /* What is in use lies above. 0 until the stack is made. */
    uintptr_t quick_limit; /* `low`, or NEVER_QUICK to send its calls down the general path. */
    uintptr_t low, high;
};
#define NEVER_QUICK UINTPTR_MAX
/* Larger than a page, for functions that do not probe their frames. */
#define STACK_GUARD_BYTES (64 * 1024UL)
/* How far down code is taken to reach on a stack whose end we do not know. */
#define FOREIGN_STACK_BYTES (256 * 1024UL)

enum frame_flag {
    FRAME_TAIL = 1,     /* Pushed only until the arguments have moved. */
    FRAME_YIELDS = 2,   /* The caller gets the callee's saved registers, and what it has popped. */
    FRAME_RELEASES = 4, /* The first of a floating context. */
    FRAME_SIGNAL = 8,   /* An interruption, not a call. The frame below it is skipped. */
    FRAME_COPIED = 16,  /* What its caller has saved is to be checked (rtld/core/frame_check.h). */
    FRAME_PASSES_RBP = 32,
    FRAME_COPIES_BACK = 64,   /* The caller gets the stack arguments as the callee has left them. */
    FRAME_SHOWS_CALLER = 128, /* What it passes in rbp is a copy of it (trampolines/one_stack.h). */
};

struct trusted_frame {
    struct saved_registers saved;
    uintptr_t caller_sp;
    union compartment_word caller;
    uintptr_t caller_top; /* Its stack's earlier top; with FRAME_TOP_FLAGGED if `flags` counts. */
    uintptr_t callee_sp;  /* On entry. */
    union {
        union compartment_word callee; /* In a signal's frame. */
        struct {
            uint32_t callee_role; /* Only for the trampolines' own use. */
            uint32_t cleared;     /* A set of registers (gate.h). */
        };
    };
    /* The quick path writes none of the rest. */
    union {
        uintptr_t
            resting_top; /* Until the callee runs: what the top of the caller's stack is to be. */
        uintptr_t
            first_argument; /* From then on, with protection keys: the callee's first argument. */
        struct own_stack *waiting; /* In a signal's frame (own_stack.h). */
    };
    uint32_t argument_bytes;
    uint32_t copied_end; /* This and `to_next` belong to rtld/core/frame_check.c. */
    /* With protection keys, every path writes `flags` and the last two. */
    uint16_t flags, to_next;
    uint32_t caller_role;
    uintptr_t entered; /* The callee's body. */
};

struct context {
    union compartment_word current;
    struct trusted_frame *top;
    struct context *self;
    struct thread *thread;              /* The last to enter this context. */
    uintptr_t thread_pointer;           /* That thread's, to tell whether a coroutine has moved. */
    struct trusted_frame *bottom, *end; /* The bottom frame has no caller. */
    size_t stack_size;
    size_t stack_reserve; /* What a stack may grow to, with its guard. */
    uint32_t given_stack; /* The index of a stack that we did not make. */
    bool is_floating;
    uint32_t pool_index, pool_next; /* These two lines belong to floating.c. */
    uintptr_t pool_uses, anchor, anchor_mark;
    uint32_t role;   /* Whose rights apply (rights.h). */
    uint32_t opened; /* The bits to clear in them on the way back from a signal. */
    /* No frame above this has FRAME_YIELDS. A callee cannot read its own frame's flags. */
    struct trusted_frame *yielding;
    struct copied_word *copied_words;
    uintptr_t resumed_pc; /* Where the way back from a signal leads. */
    _Alignas(sizeof(struct stack)) struct stack stacks[];
};

static inline struct stack *context_stack(struct context *context, union compartment_word word)
{
    return (struct stack *)((uintptr_t *)context->stacks + word.stack_offset);
}

static inline bool context_is_outside(const struct context *context)
{
    return !context->end;
}

static inline bool stack_holds(const struct stack *stack, uintptr_t address)
{
    return address >= stack->low && address < stack->high;
}

/* Whether the running compartment can be at this stack pointer. */
static inline bool is_where_expected(struct context *context, uintptr_t sp)
{
    const struct stack *stack = context_stack(context, context->current);
    return stack_holds(stack, sp) && sp < stack->top;
}

static inline uintptr_t frame_flags(const struct trusted_frame *frame)
{
    return frame->caller_top & FRAME_TOP_FLAGGED ? frame->flags : 0;
}

static inline bool frame_is_call(const struct context *context, const struct trusted_frame *frame)
{
    return !context_is_outside(context) && frame != context->bottom &&
           !(frame_flags(frame) & FRAME_SIGNAL);
}

static inline struct trusted_frame *frame_before(struct trusted_frame *frame)
{
    return frame - (frame_flags(frame) & FRAME_SIGNAL ? 2 : 1);
}

/* The protection key of the frames. They hold callers' registers, so it is closed to guarded roles.
 */
extern int frames_key;

/* The address space that a context needs for this many frames. */
size_t context_size(size_t frame_count);
/* `context` is that much memory, zeroed but for `is_floating`. */
void context_create(struct context *context, size_t frame_count, size_t stack_size);

/* Pops frames until `frame` is the top one, as their returns would. */
void context_unwind(struct context *context, const struct trusted_frame *frame);

/* The newest frame whose callee may be running with this stack pointer, or NULL. */
struct trusted_frame *context_frame_of(struct context *context, uintptr_t sp);
/* The frame of the call that `frame`'s callee has made. `frame` is not the top one. */
struct trusted_frame *context_frame_after(const struct context *context,
                                          const struct trusted_frame *frame);
/* Whether `address` is that of a frame on the Trusted Stack. */
bool context_has_frame(const struct context *context, uintptr_t address);

#endif
