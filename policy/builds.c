#include "policy/builds.h"

#include <string.h>

#include "base/text.h"

const char *policy_stale_build(const struct policy_table *table, const char *object,
                               const char *build, char message[POLICY_STALE_BYTES])
{
    for (uint32_t i = 0; table && i < table->builds.count; i++) {
        const struct policy_build *recorded = &policy_builds(table)[i];
        const char *id = policy_string(table, recorded->id);
        if (strcmp(policy_string(table, recorded->object), object) != 0 || strcmp(id, build) == 0)
            continue;
        text_format(message, POLICY_STALE_BYTES,
                    "%s:%u:%u: the policy is stale: it names addresses in build %s of %s, and this "
                    "is build %s; `cloison learn` renews those rules",
                    policy_string(table, recorded->place.file), recorded->place.line,
                    recorded->place.column, id, object, build);
        return id;
    }
    return NULL;
}
