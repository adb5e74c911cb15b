/* `cloison learn --from-log`: turns the lines of a log back into lessons. */
#ifndef HELPER_LOG_REPLAY_H
#define HELPER_LOG_REPLAY_H

#include "tools/cloison-helper/lesson.h"

/* Takes only what --audit let pass, and of addresses only those in each object's current build. */
void replay_log(const char *path, const struct policy_table *given, lesson_list *lessons);

#endif
