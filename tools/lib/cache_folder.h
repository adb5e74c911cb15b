/* Where plans are kept. Hosted. */
#ifndef TOOLS_CACHE_FOLDER_H
#define TOOLS_CACHE_FOLDER_H

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"

/* Empty if the environment names no place. */
static inline void cache_folder(char *path, size_t size)
{
    static const char *const choices[][2] = {
        {"CLOISON_CACHE", ""}, {"XDG_CACHE_HOME", "/cloison"}, {"HOME", "/.cache/cloison"}};
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
        const char *value = getenv(choices[i][0]);
        if (value && *value && text_format(path, size, "%s%s", value, choices[i][1]))
            return;
    }
    *path = '\0';
}

/* Makes each folder that leads to `path`. On failure, errno says why. */
static inline bool make_folders(char *path, mode_t mode)
{
    bool is_made = true;
    for (char *slash = path; is_made && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        is_made = mkdir(path, mode) == 0 || errno == EEXIST;
        *slash = '/';
    }
    return is_made;
}

#endif
