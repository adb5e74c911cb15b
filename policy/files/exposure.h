/* Says in words what a policy's grants leave open, for `cloison check` and `cloison learn`. */
#ifndef POLICY_FILES_EXPOSURE_H
#define POLICY_FILES_EXPOSURE_H

#include "policy/table.h"

/*
 * Calls `found` with a malloc'd sentence for each grant that exposes something. The sentences
 * assume that the run protects memory.
 */
void policy_each_exposure(const struct policy_table *table,
                          void (*found)(const struct policy_rule *rule, char *text, void *argument),
                          void *argument);

#endif
