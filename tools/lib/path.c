#include "tools/lib/path.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "policy/files/memory.h"

const char *executable_in_path(const char *command, bool *seen)
{
    if (strchr(command, '/'))
        return command;
    char *folders = policy_format("%s", getenv("PATH") ?: "/bin:/usr/bin");
    for (const char *folder; *command && (folder = strsep(&folders, ":"));) {
        const char *path = policy_format("%s/%s", *folder ? folder : ".", command);
        struct stat status;
        if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        if (access(path, X_OK) == 0)
            return path;
        *seen = true;
    }
    return NULL;
}
