/*
 * Keeps the table of a run's policies in the cache, so that the next run need not start
 * cloison-policy. An entry holds the policies' text too, and serves only if all of it is the same.
 */
#ifndef CLOISON_TABLE_CACHE_H
#define CLOISON_TABLE_CACHE_H

#include "formats/session.h"
#include "launch/bytes.h"

/* Returns the table of `policies`: from the cache, or else as the helper makes it for `request`. */
struct bytes table_cache_read(const struct session *session, const char *const *policies,
                              const char *const *request);

#endif
