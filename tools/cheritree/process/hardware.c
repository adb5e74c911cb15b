#include "tools/cheritree/process/hardware.h"

void hardware_reach(struct snapshot *snapshot, const struct runtime *runtime)
{
    snapshot->hardware_rule = "memory is not isolated, so every accessible mapping";
    list_each (mapping, &runtime->target->mappings)
        if (mapping->permissions)
            spans_append(&snapshot->hardware,
                         (struct span){mapping->start, mapping->end, mapping->permissions});
}
