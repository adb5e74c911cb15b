/* Runs cloison-helper, which does the work that has no place inside a protected process. */
#ifndef LAUNCH_HELPER_H
#define LAUNCH_HELPER_H

#include "launch/session.h"

#define HELPER_OUTPUT "OUTPUT"
#define HELPER_INPUT "INPUT"

/*
 * Waits for it, unseen by the program's own wait calls and SIGCHLD handler. It inherits
 * `output` and `input`, unless they are -1, and finds their numbers in its environment. If the helper fails, this process exits too, once the cause has been said.
 */
void helper_run(const struct session *session, const char *const *arguments, int output, int input);

#endif
