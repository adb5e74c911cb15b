/* Keeps a learned policy's "builds" true, and the addresses of other builds out of it. */
#ifndef HELPER_BUILDS_H
#define HELPER_BUILDS_H

#include "tools/cloison-helper/lesson.h"

/* Moves those of the kind NOTED_BUILD to a list of their own, which the others here take. */
lesson_list builds_take(lesson_list *lessons);

/* Removes the addresses in each object of which the lessons show another build, and says so. */
void builds_renew(cJSON *policy, const lesson_list *lessons, bool is_quiet);

/* Records the build of each object in which the policy names an address. */
void builds_record(cJSON *policy, const lesson_list *lessons);

#endif
