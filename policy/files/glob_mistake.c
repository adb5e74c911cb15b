#include "policy/files/reading.h"

#include <string.h>

static bool class_runs_backwards(const char *open, const char *end)
{
    for (const char *at = open + 1 + (open[1] == '^' || open[1] == '!'); at < end; at++) {
        if (end - at < 3 || at[1] != '-')
            continue;
        if ((unsigned char)at[0] > (unsigned char)at[2])
            return true;
        at += 2;
    }
    return false;
}

const char *reading_glob_mistake(const char *glob)
{
    for (; *glob; glob++) {
        if (*glob == '\\') {
            if (!*++glob)
                return "it ends with a stray backslash";
        } else if (*glob == '[') {
            /* A `]` that comes first is a member. */
            const char *end = glob[1] ? strchr(glob + 2, ']') : NULL;
            if (!end)
                return "a '[' is never closed";
            if (class_runs_backwards(glob, end))
                return "a range in brackets runs backwards";
            glob = end;
        }
    }
    return NULL;
}
