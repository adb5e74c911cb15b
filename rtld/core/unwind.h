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

static inline struct unwinding unwind_caller_in(const struct registers *call)
{
    return (struct unwinding){call->saved.return_address, call->sp + RETURN_ADDRESS_BYTES,
                              call->saved.frame_pointer};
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

/*
 * The row of PLAN_SAVES for a return address, in one word so that threads and assembly can share
 * it. Its index completes the address.
 */
extern union unwind_rule {
    uint64_t all;
    struct {
        uint64_t offset : RULE_OFFSET_BITS; /* 0 if the frame cannot be left this way. */
        uint64_t is_from_fp : 1;
        uint64_t saved_count : RULE_COUNT_BITS; /* Its slots, if they have no gap; else 0. */
        uint64_t frame_pointer_slot : RULE_SLOT_BITS;
        uint64_t address : 64 - RULE_ADDRESS_SHIFT;
    };
} unwind_rules[1U << RULE_BITS];

/* Returns false if it is not remembered. This alone needs no rights. */
static inline bool unwind_recall(uintptr_t pc, union unwind_rule *rule)
{
    rule->all = __atomic_load_n(&unwind_rules[pc % COUNT_OF(unwind_rules)].all, __ATOMIC_RELAXED);
    return rule->address == pc >> RULE_BITS;
}

union unwind_rule unwind_remember(uintptr_t pc, const struct plan_saves *row);
union unwind_rule unwind_find_rule(uintptr_t pc);

static inline union unwind_rule unwind_rule_for(uintptr_t pc)
{
    union unwind_rule rule;
    return unwind_recall(pc, &rule) ? rule : unwind_find_rule(pc);
}

/* When an object has been unloaded. */
void unwind_forget(void);

/* As unwind_step. */
static inline bool unwind_by_rule(struct unwinding *at, union unwind_rule rule, uintptr_t last)
{
    uintptr_t above = (rule.is_from_fp ? at->fp : at->sp) + rule.offset;
    if (!rule.offset || above <= at->sp || above > last + RETURN_ADDRESS_BYTES)
        return false;
    const uintptr_t *return_slot = (const uintptr_t *)above - 1;
    at->fp = rule.frame_pointer_slot ? *(return_slot - rule.frame_pointer_slot) : at->fp;
    at->pc = *return_slot;
    at->sp = above;
    return true;
}

#endif
