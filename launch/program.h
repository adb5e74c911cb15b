/* Finds out, before a file is executed, whether the runtime will be loaded into it. */
#ifndef LAUNCH_PROGRAM_H
#define LAUNCH_PROGRAM_H

#include <linux/limits.h>
#include <stdbool.h>

struct program {
    bool is_static, is_loader;
    bool is_pure_capability; /* It is refused, but the capability machine could run it. */
    bool is_privileged;      /* Set-uid, set-gid, or with file capabilities. */
    bool gains_privilege;    /* So the system's loader would ignore the runtime. */
    const char *refusal;     /* Why it cannot be protected, or NULL. */
    char path[PATH_MAX];     /* The ELF file, behind any #! lines. */
};

/* The arguments are those of execveat(2). Returns 0, or the negated errno to fail it with. */
long program_inspect(struct program *program, int directory, const char *path, int flags);

#endif
