/* Runs the helper that the first argument names, for work that has no place in this process. */
#ifndef LAUNCH_HELPER_H
#define LAUNCH_HELPER_H

#include "formats/session.h"
#include "launch/bytes.h"

/* The variables in which the helper finds the numbers of its descriptors. */
#define HELPER_OUTPUT "OUTPUT"
#define HELPER_INPUT "INPUT"

/*
 * Waits for it, unseen by the program's own wait calls and SIGCHLD handler, and returns its output.
 * `input` may be -1. If the helper fails, this process exits too, once the cause has been said.
 */
struct bytes helper_run(const struct session *session, const char *const *arguments, int input);

/* The same, but its input lets it read this process's memory, and a failure only gives no bytes. */
struct bytes helper_consult(const struct session *session, const char *const *arguments);

#endif
