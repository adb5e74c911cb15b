#include "trampolines/convention.h"

#include "rtld/core/rights.h"
#include "rtld/core/violation.h"

uint32_t convention_clearable = UINT32_MAX;
bool convention_reliances[UINT16_MAX + 1];

void convention_take_object(const struct object *object)
{
    if (object->plan.flags & PLAN_TAKES_SAVED)
        convention_clearable = ~(uint32_t)SET_SAVED_UNLESS_TAKEN;
    const struct plan_reliance *rows = object_table(object, PLAN_RELIANCES, struct plan_reliance);
    for (uint32_t i = 0; keys_are_on && i < object_count(object, PLAN_RELIANCES); i++)
        convention_reliances[(uint16_t)(object->base + rows[i].return_address)] = true;
}

/*
 * A compiler that sees both ends of a call may keep values in scratch registers across it. That is
 * so between parts of one source file, and when code that runs in its caller calls a neighbour.
 */
static bool may_keep_scratch(const struct call *call, bool is_tail)
{
    uintptr_t from = call->registers->saved.return_address;
    bool is_neighbour = object_holds(call->object, from) &&
                        (!caged_runner() || call->caller->object == call->object);
    if (gate_record_of(call->body)->oddities & GATE_KEEPS_SCRATCH)
        return is_tail || is_neighbour;
    return is_neighbour &&
           object_compartment_at(call->object, from) == gate_compartment(call->body);
}

static uint32_t relied_on(const struct call *call)
{
    uintptr_t from = call->registers->saved.return_address;
    const struct object *object = convention_reliances[(uint16_t)from] ? object_at(from) : NULL;
    const struct plan_reliance *row =
        object ? object_row(object, PLAN_RELIANCES, struct plan_reliance, from) : NULL;
    return row && object->base + row->return_address == from ? row->registers : 0;
}

static __attribute__((noinline)) void forbid(const struct call *call)
{
    char label[LABEL_BYTES];
    violation_forbid("calling %s in %s from %s: the call does not follow the System V convention, "
                     "and needs registers that are cleared for a confined or private compartment",
                     object_function_label(call->object, call->body, label, sizeof label),
                     gate_compartment(call->body)->name, call->caller->name);
}

/* The functions that are under way may only hand such results on, without naming the registers. */
static void let_results_through(struct context *context)
{
    for (struct trusted_frame *frame = context->top; frame > context->bottom; frame--) {
        uintptr_t flags = frame_flags(frame);
        if ((flags & (FRAME_SIGNAL | FRAME_YIELDS)) || (frame->cleared & SET_ANY_SAVED))
            return;
        frame->flags = (uint16_t)(flags | FRAME_YIELDS);
        IN_ORDER();
        frame->caller_top |= FRAME_TOP_FLAGGED;
    }
}

struct passage convention_choose(struct context *context, const struct call *call, bool is_tail,
                                 bool is_isolated)
{
    const struct gate_record *gate = gate_record_of(call->body);
    uint32_t clearable = may_keep_scratch(call, is_tail) ? SET_ANY_SAVED : UINT32_MAX;
    if (is_isolated) {
        uint32_t hidden = gate->hides & clearable;
        if ((hidden & SET_SPARES_LOADER) &&
            object_holds(object_loader(), call->registers->saved.return_address))
            hidden &= ~(SET_VECTORS | SET_AVX512);
        /* Nothing is lost that the crossing would otherwise have let pass. */
        uint32_t lost = hidden & ~(uint32_t)gate->clears;
        if (!(gate->oddities & GATE_NEEDS_HIDDEN) && !(relied_on(call) & lost))
            return (struct passage){0, hidden};
        forbid(call);
    }
    struct passage passage = {0, (uint32_t)gate->clears & clearable & convention_clearable};
    if (gate->oddities & GATE_YIELDS) {
        let_results_through(context);
        passage.flags |= FRAME_YIELDS;
    }
    if ((gate->oddities & GATE_TAKES_RBP) ||
        (is_tail && call->registers->saved.frame_pointer != (uintptr_t)context->top))
        passage.flags |= FRAME_PASSES_RBP;
    if (gate->oddities & GATE_WRITES_ARGUMENTS)
        passage.flags |= FRAME_COPIES_BACK;
    return passage;
}
