#ifndef CLOISON_RUN_H
#define CLOISON_RUN_H

#include "formats/session.h"

/* arguments[0] is the command; `home` is the installation. */
_Noreturn void run(const char *home, int count, char **arguments);
_Noreturn void learn(const char *home, int count, char **arguments);

/* Has a run deny nothing, and make a lesson of all that a policy would need. */
void learn_set_up(struct session *session, bool learns_libraries);

/* Becomes a tool of the installation. */
_Noreturn void hand_over(const char *tool, char **arguments);

/* Prints the text and exits, with a failure if it could not be written. */
_Noreturn void print_and_exit(const char *text);

#define VERSION_LINE "cloison " CLOISON_VERSION "\n"

#endif
