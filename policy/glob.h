/*
 * LLVM's globs, over bytes and whole strings: `*` (which spans `/`), `?`, `[a-f]`, `[^a]`, `[!a]`
 * and backslash escapes. Braces are ordinary characters.
 */
#ifndef POLICY_GLOB_H
#define POLICY_GLOB_H

#include <stdbool.h>

/* At worst its time grows with the product of the lengths. A malformed glob never matches. */
bool policy_glob_match(const char *glob, const char *name);

/* Takes a character from `*name`, and returns the piece of a glob that matches it. */
struct policy_glob_piece {
    char text[5];
};
struct policy_glob_piece policy_glob_quote(const char **name, bool is_bracketed);
/* A name such as [libc] stands for itself, brackets and all. */
bool policy_name_is_bracketed(const char *name);

/* Consumes one literal byte and returns it; returns 0 at a wildcard or the end. */
char policy_glob_take_literal(const char **glob);

#endif
