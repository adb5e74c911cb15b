/* "builds": the build of each object in which a policy names an address. Freestanding. */
#ifndef POLICY_BUILDS_H
#define POLICY_BUILDS_H

#include "policy/query.h"

#define POLICY_STALE_BYTES 1024

/* By any of the object's names, since the rules on it hold by any too. */
bool policy_build_is_of(const struct policy_table *table, const struct policy_build *recorded,
                        const struct policy_object *object);

/*
 * If the table records another build of the object, returns that record, and explains it in
 * `message`. The table may be NULL.
 */
const struct policy_build *policy_stale_build(const struct policy_table *table,
                                              const struct policy_object *object, const char *build,
                                              char message[POLICY_STALE_BYTES]);

#endif
