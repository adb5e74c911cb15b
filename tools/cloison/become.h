/* Finds the program, opens the session's files, and executes it under the runtime. */
#ifndef CLOISON_BECOME_H
#define CLOISON_BECOME_H

#include "formats/session.h"

/* The value of --log: LOG_JOURNAL, an absolute path, or empty. */
extern char log_destination[PATH_MAX];

/* `emulator` is for a pure-capability program, and may be NULL. */
_Noreturn void become(struct session *session, char **command, const char *emulator);

/* Refuses if a report would be written over this file. */
void protect_input(const struct session *session, const char *input);

#endif
