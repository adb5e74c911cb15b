/* "builds": the build of each object in which a policy names an address. Freestanding. */
#ifndef POLICY_BUILDS_H
#define POLICY_BUILDS_H

#include "policy/table.h"

#define POLICY_STALE_BYTES 1024

/*
 * If the table records another build of the object, returns that one, and explains it in `message`.
 * The table may be NULL.
 */
const char *policy_stale_build(const struct policy_table *table, const char *object,
                               const char *build, char message[POLICY_STALE_BYTES]);

#endif
