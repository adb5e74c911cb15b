/* Finds out, before a file is executed, whether the runtime will be loaded into it. */
#ifndef LAUNCH_PROGRAM_H
#define LAUNCH_PROGRAM_H

#include <linux/limits.h>
#include <stdbool.h>

struct program {
    bool is_static, is_loader;
    bool needs_libraries; /* Of a file that names no loader. */
    bool is_behind_script;
    bool is_pure_capability;       /* It is refused, but the capability machine could run it. */
    bool is_privileged;            /* Set-uid, set-gid, or with file capabilities. */
    bool gains_privilege;          /* So the system's loader would ignore the runtime. */
    const char *refusal;           /* Why it cannot be protected, or NULL. */
    char first_name[NAME_MAX + 1]; /* Of the file that was executed, which may be a script. */
    char path[PATH_MAX];           /* The ELF file, behind any #! lines. */
};

/* The arguments are those of execveat(2). Returns 0, or the negated errno to fail it with. */
long program_inspect(struct program *program, int directory, const char *path, int flags);

/* The path with each link resolved, in `resolved` of PATH_MAX bytes; empty if it is not known. */
const char *program_resolve(const char *path, char *resolved);

/* The file that the loader is to run with these arguments, or NULL if it runs none. */
const char *program_behind_loader(char *const *arguments);

/*
 * The loader executes a static program that it is told to run, before it loads the runtime. If it
 * will, this describes that program in its place. `spare_path` has PATH_MAX bytes.
 */
void program_look_past_loader(struct program *program, char *const *arguments, char *spare_path);

#endif
