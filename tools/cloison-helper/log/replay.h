/* `cloison learn --from-log`: turns the lines of a log back into lessons. */
#ifndef HELPER_LOG_REPLAY_H
#define HELPER_LOG_REPLAY_H

#include "tools/cloison-helper/lesson.h"

/*
 * Takes only what --audit let pass, and of addresses only those in each object's current build.
 * `program` is the path or the file name of the one whose reports are wanted, or NULL for all.
 */
void replay_log(const char *path, const char *program, const struct policy_table *given,
                lesson_list *lessons);

#endif
