/*
 * LLVM's globs, over bytes and whole strings: `*` (which spans `/`), `?`, `[a-f]`, `[^a]`, `[!a]`
 * and backslash escapes. Braces are ordinary characters.
 */
#ifndef POLICY_GLOB_H
#define POLICY_GLOB_H

#include <stdbool.h>

/* At worst its time grows with the product of the lengths. A malformed glob never matches. */
bool policy_glob_match(const char *glob, const char *name);

/* Consumes one literal byte and returns it; returns 0 at a wildcard or the end. */
char policy_glob_take_literal(const char **glob);

#endif
