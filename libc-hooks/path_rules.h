/* Decides which files a compartment may use. Paths are absolute, with no link in them. */
#ifndef LIBC_HOOKS_PATH_RULES_H
#define LIBC_HOOKS_PATH_RULES_H

#include "rtld/core/party.h"

/* At the start, before the program can change its folder. */
void path_rules_start(char **arguments);

enum path_use {
    PATH_READ,
    PATH_WRITE,
    PATH_REPLACE,     /* Which changes all that lies beneath it too. */
    PATH_MAKE_WITHIN, /* A file with no name, in that folder. */
};

/* Returns only if the use is allowed, or under --audit. `spare` is PATH_MAX bytes to work in. */
/* Returns false if the call is to fail. */
bool path_rules_judge(struct party subject, const char *path, enum path_use use, char *spare);

#endif
