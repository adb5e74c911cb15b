#ifndef TOOLS_PATH_H
#define TOOLS_PATH_H

#include <stdbool.h>

/*
 * Searches as execvp(3) does. If it returns NULL, `seen` says whether it met a file that may not be
 * run.
 */
const char *executable_in_path(const char *command, bool *seen);

#endif
