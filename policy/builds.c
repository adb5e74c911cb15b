#include "policy/builds.h"

#include <string.h>

#include "base/text.h"

bool policy_build_is_of(const struct policy_table *table, const struct policy_build *recorded,
                        const struct policy_object *object)
{
    for (size_t i = 0; i < POLICY_OBJECT_SPELLINGS; i++) {
        const char *name = policy_object_spelling(object, i);
        if (name && strcmp(name, policy_string(table, recorded->object)) == 0)
            return true;
    }
    return false;
}

const struct policy_build *policy_stale_build(const struct policy_table *table,
                                              const struct policy_object *object, const char *build,
                                              char message[POLICY_STALE_BYTES])
{
    for (uint32_t i = 0; table && i < table->builds.count; i++) {
        const struct policy_build *recorded = &policy_builds(table)[i];
        const char *id = policy_string(table, recorded->id);
        if (strcmp(id, build) == 0 || !policy_build_is_of(table, recorded, object))
            continue;
        text_format(message, POLICY_STALE_BYTES,
                    "%s:%u:%u: the policy is stale: it names addresses in build %s of %s, and %s "
                    "is build %s; `cloison learn` renews those rules",
                    policy_string(table, recorded->place.file), recorded->place.line,
                    recorded->place.column, id, policy_string(table, recorded->object),
                    object->path, build);
        return recorded;
    }
    return NULL;
}
