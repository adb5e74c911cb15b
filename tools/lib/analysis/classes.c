#include "tools/lib/analysis/classes.h"

#include <stdlib.h>

#include "policy/builtin.h"
#include "policy/decide.h"

/* Fewer than the runtime looks at, so that both see the same names. */
#define MOST_ALIASES 16

struct named {
    uint32_t address;
    bool is_function;
    const char *name;
};
typedef LIST(struct named) named_list;

static named_list list_names(const struct draft *draft, const struct survey *survey)
{
    named_list all = {0};
    list_each (gate, &survey->gates)
        list_each (name, &gate->names)
            list_add(&all, {gate->function, true, *name});
    const struct plan_variable *variables =
        (const void *)(draft->tables.items + draft->plan.tables[PLAN_EXPORTED_VARIABLES].offset);
    for (size_t i = 0; i < draft->plan.tables[PLAN_EXPORTED_VARIABLES].count; i++)
        if (variables[i].address != PLAN_NOWHERE)
            list_add(&all, {variables[i].address, false,
                            (const char *)draft->strings.items + variables[i].name});
    list_sort(&all);
    return all;
}

/* NULL if the runtime is to ask for itself. */
static const char *class_of(const struct elf_object *object, const struct named *aliases,
                            size_t count)
{
    const char *names[MOST_ALIASES];
    for (size_t i = 0; i < count; i++) {
        if (i == MOST_ALIASES || aliases[i].is_function != aliases->is_function)
            return NULL;
        names[i] = aliases[i].name;
    }
    struct policy_target target = {.names = names,
                                   .name_count = count,
                                   .object = &(struct policy_object){.soname = object->soname},
                                   .is_function = aliases->is_function};
    struct policy_standing standing =
        policy_standing(&(struct policy_set){.builtin = policy_builtin()}, &target);
    return standing.decision.rule ? NULL : policy_class_of(policy_builtin(), &target);
}

void classes_add_table(struct draft *draft, const struct survey *survey)
{
    named_list all = list_names(draft, survey);
    LIST(struct plan_class) rows = {0};
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && all.items[end].address == all.items[first].address)
            end++;
        const char *name = class_of(survey->object, all.items + first, end - first);
        if (name)
            list_add(&rows, {all.items[first].address,
                             (uint32_t)(name - policy_string(policy_builtin(), 0))});
    }
    add_table(draft, PLAN_CLASSES, &rows);
    free(rows.items);
    free(all.items);
}
