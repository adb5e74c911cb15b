#ifndef INSPECT_PROGRAM_H
#define INSPECT_PROGRAM_H

#include "tools/cloison-inspect/model.h"

/* Says what is wrong with a file, and exits with one of env(1)'s statuses. */
_Noreturn void give_up(int status, const char *path, const char *cause);

/* The ELF file that would run for a command: found in PATH, and behind any #! lines. */
const char *find_program(struct model *model, const char *command);

#endif
