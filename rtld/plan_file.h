/* Gets an object's plan from the cache, or has the helper make it. */
#ifndef RTLD_PLAN_FILE_H
#define RTLD_PLAN_FILE_H

#include "analysis/plan.h"

/* Fills in `plan` and returns a descriptor of its file. `path` names the object in messages. */
int plan_file_open(struct plan *plan, int object_fd, const char *path);

#endif
