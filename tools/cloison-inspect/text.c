/* The report of `cloison check`, for people. */
#include <stdio.h>
#include <string.h>

#include "policy/builtin.h"
#include "policy/files/visible.h"
#include "tools/cloison-inspect/model.h"

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void write_compartment(const struct compartment *compartment)
{
    static const char *const origins[] = {[ORIGIN_OBJECT] = "",
                                          [ORIGIN_BUILT_IN] = "built in, ",
                                          [ORIGIN_POLICY] = "grouped by the policy, ",
                                          [ORIGIN_LINK] = "placed at link time, "};
    printf("%s (%s%s%s%s)\n", visible(compartment->name), origins[compartment->origin],
           compartment->is_caged      ? "caged, "
           : compartment->is_confined ? "confined, "
                                      : "",
           compartment->is_private ? "private, " : "",
           compartment->restricted ? "restricted" : "unrestricted");
    const char *stack_reason = compartment->native_stack_reason;
    if (*compartment->reason && (!stack_reason || strcmp(compartment->reason, stack_reason) != 0))
        printf("    reason: %s\n", visible(compartment->reason));
    if (stack_reason)
        printf("    on the thread's own stack: %s\n", visible(stack_reason));
    list_each (path, &compartment->paths)
        printf("    %s\n", visible(*path));
}

static void write_declarations(const struct policy_table *table, const char *origin)
{
    for (uint32_t i = 0; i < table->compartments.count; i++) {
        const struct policy_compartment *compartment = &policy_compartments(table)[i];
        printf("%s (%s)\n", visible(policy_string(table, compartment->name)), origin);
        if (compartment->comment)
            printf("    reason: %s\n", visible(policy_string(table, compartment->comment)));
    }
}

static void write_exposures(const struct model *model)
{
    if (model->exposures.count)
        puts("\nWhat the policy leaves open:");
    list_each (exposure, &model->exposures)
        printf("    %s\n", visible(exposure->message));
}

void write_check_text(const struct model *model)
{
    size_t compartments = model->compartments.count;
    if (model->program) {
        list_each (compartment, &model->compartments)
            write_compartment(*compartment);
        write_exposures(model);
        printf("\n%zu compartment%s, %zu import%s between them, %zu denied", compartments,
               plural(compartments), model->imports.count, plural(model->imports.count),
               count_denied(model));
    } else if (model->policy) {
        write_declarations(model->policy, "declared");
        write_declarations(policy_builtin(), "built in");
        write_exposures(model);
        size_t rules = model->policy->rules.count;
        compartments = model->policy->compartments.count;
        printf("\n%zu compartment%s declared, %zu rule%s", compartments, plural(compartments),
               rules, plural(rules));
    } else {
        return;
    }
    if (model->errors.count)
        printf(", %zu error%s", model->errors.count, plural(model->errors.count));
    printf(", %zu warning%s\n", model->warnings.count, plural(model->warnings.count));
}
