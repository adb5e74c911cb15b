/*
 * With protection keys the runtime's C code runs on a stack of its own, which guarded code cannot
 * use. It is entered as a kernel is: by number, through arch_enter, with arguments that may be
 * hostile. While a signal's handler runs, the stack that the signal interrupted waits in the
 * signal's trusted frame, and the thread has another.
 */
#ifndef CORE_OWN_STACK_H
#define CORE_OWN_STACK_H

#include "formats/known.h"
#include "keys_machine.h"

/* rtld/entries.c says where each leads. */
enum entry {
    ENTRY_CALL = ENTRY_NUMBER_OF_CALL,
    ENTRY_RETURN = ENTRY_NUMBER_OF_RETURN,
    ENTRY_SYSCALL = ENTRY_NUMBER_OF_SYSCALL,
    ENTRY_LANDING = ENTRY_NUMBER_OF_LANDING,
    ENTRY_HANDLER_RETURN = ENTRY_NUMBER_OF_HANDLER_RETURN,
    ENTRY_JUMP,
    ENTRY_MEET_CROSSING,
    ENTRY_DESCRIBE_STACK,
    ENTRY_AUDIT,
    ENTRY_MAKE_VARIABLES,
    ENTRY_DEFERRED_FREE,
    FIRST_HEAP_ENTRY, /* Plus an enum known_function. */
};

/* This lies at the stack's top, and describes the code that has entered. */
struct own_stack {
    struct saved_registers saved;
    uintptr_t caller_sp;
    uint32_t caller_role;
    const struct registers *syscall; /* If it is making one; else NULL. */
    void *after_handler[5];          /* For __builtin_setjmp. */
    /* What is read with all rights just after the runtime has been left. */
    struct registers departing;
    struct spilled spilled;
} __attribute__((aligned(STACK_ALIGNMENT)));

#define OWN_STACK_BYTES (128 * 1024UL)

static inline uintptr_t own_stack_low(const struct own_stack *stack)
{
    return (uintptr_t)(stack + 1) - OWN_STACK_BYTES;
}

static inline bool own_stack_holds(const struct own_stack *stack, uintptr_t sp)
{
    return sp > own_stack_low(stack) && sp <= (uintptr_t)stack;
}

struct thread;
/* NULL if there is no memory. */
struct own_stack *own_stack_take(struct thread *thread);
/* These two accept NULL. */
void own_stack_give_back(struct thread *thread, struct own_stack *stack);
void own_stack_unmap(struct own_stack *stack);

#endif
