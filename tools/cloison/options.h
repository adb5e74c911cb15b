/* What the command lines of `cloison run` and `cloison learn` share. */
#ifndef CLOISON_OPTIONS_H
#define CLOISON_OPTIONS_H

#include "formats/session.h"

/* Refuses to go on if an allocation failed. */
void *checked(void *memory);

struct session *session_new(const char *home);
/* Reads the files, a list that ends with NULL, and returns the session in a new place. */
struct session *session_with_policies(struct session *session, const char *const *policies);
/* The same, and the policies of --policy-dir. */
struct session *session_with_policy_folder(struct session *session, const char *const *policies,
                                           const char *folder);

/* No confined compartment may change the file, or a link or folder on the way there. */
void add_own_file(struct session *session, const char *name);

/* The descriptor that a name such as /dev/stderr stands for, or -1. */
int descriptor_named(const char *path);
/* Stores optarg as an absolute path. */
void take_file(char *absolute, const char *option);
/* For what getopt_long returns when it does not accept an option. words[0] is the command. */
_Noreturn void refuse_option(int option, char **words);

/* Whether a seccomp filter would end this process, with no message, if it asked for a protection
 * key. */
bool filter_kills_for_keys(const struct session *session);

#endif
