/* The policy that `cloison learn` adds to. */
#ifndef HELPER_STARTING_H
#define HELPER_STARTING_H

#include "tools/cloison-helper/lesson.h"

/*
 * Joins the table that the run used with what the output holds by now, and leaves out what the
 * lessons show to be stale. No other run writes the output from here until this process ends.
 */
const struct policy_table *starting_policy(const char *output, const struct policy_table *given,
                                           const lesson_list *lessons);

#endif
