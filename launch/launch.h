/*
 * Executes a program so that the system's loader loads the runtime first. Four variables at the end
 * of the environment arrange that, and the runtime takes them off again.
 */
#ifndef LAUNCH_LAUNCH_H
#define LAUNCH_LAUNCH_H

#include <stddef.h>

#include "formats/session.h"
#include "launch/program.h"
#include "launch/session.h"

/* In this order, with their text side by side. */
enum launch_variable {
    LAUNCH_AUDIT,
    LAUNCH_TUNABLES,
    LAUNCH_SESSION,
    LAUNCH_PRELOAD, /* The user's list, a colon, and the tripwire. */
    LAUNCH_VARIABLE_COUNT,
};

#define LAUNCH_SESSION_PREFIX "CLOISON_SESSION="
#define LAUNCH_STATIC_TLS_ROOM 2048

struct launch {
    struct program program;
    struct session_start start;
    struct saved_session saved;
    char spare_path[PATH_MAX];
    char *const *environment; /* To execute the program with. */
    char *entries[];
};

/* How much memory a launch needs. It is not on the stack, which may be a few pages. */
size_t launch_size(char *const *environment);

/*
 * After program_inspect has filled in launch->program. Returns 0, or a negated errno with
 * program.refusal set. If exec then fails, call launch_cancel.
 */
long launch_prepare(struct launch *launch, const struct session *session, char *const *arguments,
                    char *const *environment);
void launch_cancel(struct launch *launch, const struct session *session);

#endif
