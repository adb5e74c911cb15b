#include "policy/glob.h"

#include "base/text.h"

#include <stddef.h>

/* The `]` that closes the class at `open`, or the glob's end. One that comes first is a member. */
static const char *class_end(const char *open)
{
    return text_find(open + (open[1] ? 2 : 1), "]");
}

static bool class_contains(const char *open, const char *end, unsigned char byte)
{
    bool negated = open[1] == '^' || open[1] == '!';
    for (const char *at = open + 1 + negated; at < end; at++) {
        unsigned char low = *at;
        at += end - at >= 3 && at[1] == '-' ? 2 : 0;
        if (low <= byte && byte <= (unsigned char)*at)
            return !negated;
    }
    return negated;
}

char policy_glob_take_literal(const char **glob)
{
    const char *at = *glob;
    if (*at == '*' || *at == '?' || *at == '[')
        return 0;
    if (*at == '\\')
        at++;
    if (*at)
        *glob = at + 1;
    return *at;
}

/* The rest of the glob if its first element matches `byte`, else NULL. */
static const char *match_byte(const char *glob, char byte)
{
    if (*glob == '?')
        return glob + 1;
    if (*glob == '[') {
        const char *end = class_end(glob);
        return *end && class_contains(glob, end, byte) ? end + 1 : NULL;
    }
    return policy_glob_take_literal(&glob) == byte ? glob : NULL;
}

/* Only the latest star is ever retried: whatever an earlier one could absorb, it can too. */
bool policy_glob_match(const char *glob, const char *name)
{
    const char *after_star = NULL, *absorbed_to = NULL;
    while (*name) {
        if (*glob == '*') {
            after_star = ++glob;
            absorbed_to = name;
            continue;
        }
        glob = match_byte(glob, *name++);
        if (glob)
            continue;
        if (!after_star)
            return false;
        const char *rest = glob = after_star;
        char next = policy_glob_take_literal(&rest);
        for (name = absorbed_to + 1; next && *name && *name != next;)
            name++;
        absorbed_to = name;
    }
    while (*glob == '*')
        glob++;
    return !*glob;
}
