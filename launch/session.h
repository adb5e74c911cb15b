/* Hands a session (formats/session.h) on through exec. */
#ifndef LAUNCH_SESSION_H
#define LAUNCH_SESSION_H

#include "formats/session.h"

/* Descriptors that survive exec: one and the same, unless a sandbox forbids anonymous files. */
struct saved_session {
    int session, tripwire;
};

/* Returns 0, or a negated errno. `spare_path` is PATH_MAX bytes to work in. */
long session_save(struct saved_session *saved, const struct session *session,
                  const struct session_start *start, char *spare_path);

bool session_has_private(const struct session *session, const struct session_start *start);
bool session_needs_keys(const struct session *session, const struct session_start *start);

/* A private copy. Closes the descriptor, and refuses to go on if it holds no session. */
struct session *session_load(int fd);

#endif
