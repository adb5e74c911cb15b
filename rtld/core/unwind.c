#include "rtld/core/unwind.h"

union unwind_rule unwind_rules[1U << RULE_BITS];
static bool has_rules;

union unwind_rule unwind_remember(uintptr_t pc, const struct plan_saves *row)
{
    union unwind_rule rule = {.address = pc >> RULE_BITS};
    if (row && (row->kind == PLAN_FRAME_FROM_SP || row->kind == PLAN_FRAME_FROM_FP) &&
        row->offset > 0 && !(row->offset >> RULE_OFFSET_BITS)) {
        unsigned count = (unsigned)__builtin_ctz(~(unsigned)row->slots);
        rule.offset = (uint64_t)row->offset;
        rule.is_from_fp = row->kind == PLAN_FRAME_FROM_FP;
        rule.frame_pointer_slot = row->frame_pointer_slot;
        rule.saved_count = row->slots >> count || count >> RULE_COUNT_BITS ? 0 : count;
    }
    has_rules = true;
    __atomic_store_n(&unwind_rules[pc % COUNT_OF(unwind_rules)].all, rule.all, __ATOMIC_RELAXED);
    return rule;
}

union unwind_rule unwind_find_rule(uintptr_t pc)
{
    const struct object *object = object_at(pc);
    return object ? unwind_remember(pc, object_row(object, PLAN_SAVES, struct plan_saves, pc - 1))
                  : (union unwind_rule){0};
}

void unwind_forget(void)
{
    for (size_t i = 0; has_rules && i < COUNT_OF(unwind_rules); i++)
        __atomic_store_n(&unwind_rules[i].all, 0, __ATOMIC_RELAXED);
}
