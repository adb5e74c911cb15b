/* One record of a run (policy/lessons.h), and what it adds to a policy. */
#ifndef HELPER_LESSON_H
#define HELPER_LESSON_H

#include <cjson/cJSON.h>

#include "policy/files/memory.h"
#include "policy/lessons.h"
#include "policy/query.h"

struct lesson {
    enum denial_kind kind;
    const char *subject, *owner, *name, *site;
    bool is_glob;    /* The name, or a share's site, goes into the policy as it is. */
    bool is_dropped; /* Another lesson covers it. */
};
typedef LIST(struct lesson) lesson_list;

/* learn.c. A glob that matches the name and, unless it holds what a policy cannot, nothing else. */
cJSON *glob_for(const char *name);
cJSON *add_rule(cJSON *policy, const char *section, const char *subject);
struct policy_name name_of(const char *compartment);

/* learn_memory.c. `given` is the table that the run used. */
void confine(cJSON *policy, const struct policy_table *given, struct lesson lesson);
/* Takes each library that the run saw apart out of "untried". `join_untried` may put it back. */
void forget_untried(cJSON *policy, const lesson_list *lessons);
void join_untried(cJSON *policy, struct lesson lesson);
/* For a run that is to confine every library, since another input may load more. */
void confine_unlisted(cJSON *policy);
/* Runs with one output may load different libraries, and none should be reported as missing. */
void mark_optional(cJSON *policy, const struct policy_table *given, const lesson_list *lessons);
void leave_unconfined(cJSON *policy, const char *compartment, const char *reason);
void share(cJSON *policy, struct lesson lesson);
/*
 * Call it after equal rules are merged. Removes from each read-only share what a writable share
 * already covers.
 */
void drop_covered_reads(cJSON *policy);

#endif
