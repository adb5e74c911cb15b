/* Compares the policy's "builds" with the program's objects. */
#include "policy/builds.h"
#include "tools/cloison-inspect/model.h"
#include "tools/lib/build_id.h"

static bool is_loaded(const struct model *model, const struct policy_build *recorded)
{
    list_each (object, &model->objects)
        if (policy_build_is_of(model->policy, recorded, &(*object)->facts))
            return true;
    return false;
}

void review_builds(struct model *model)
{
    const struct policy_table *table = model->policy;
    char message[POLICY_STALE_BYTES];
    list_each (object, &model->objects)
        if (table->builds.count &&
            policy_stale_build(table, &(*object)->facts, build_id_of((*object)->elf.elf), message))
            list_add(&model->errors, {.kind = "stale", .message = policy_format("%s", message)});
    for (uint32_t i = 0; i < table->builds.count; i++) {
        const char *name = policy_string(table, policy_builds(table)[i].object);
        if (!is_loaded(model, &policy_builds(table)[i]))
            list_add(
                &model->warnings,
                {"unmatched",
                 policy_format("%s: \"%s\" is not among the objects loaded at start; to "
                               "compare its build, check that file too",
                               describe_place(model, table, policy_builds(table)[i].place), name),
                 name});
    }
}
