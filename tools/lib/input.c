#include "tools/lib/input.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "policy/files/memory.h"

enum text_problem read_text_file(const char *path, char **text)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return TEXT_UNREADABLE;
    *text = allocate_zeroed(0);
    ssize_t length = getdelim(text, &(size_t){1}, '\0', file);
    int error = ferror(file) ? errno : 0;
    fclose(file);
    errno = error;
    if (error)
        return TEXT_UNREADABLE;
    if (length < 0)
        **text = '\0';
    return length > 0 && (*text)[length - 1] == '\0' ? TEXT_HOLDS_NUL : TEXT_READ;
}

char *read_text_or_fail(const char *path, input_failure *fail)
{
    char *text = NULL;
    enum text_problem problem = read_text_file(path, &text);
    if (problem == TEXT_UNREADABLE)
        fail("cannot read %s: %s", path, strerror(errno));
    if (problem == TEXT_HOLDS_NUL)
        fail("%s holds a NUL byte; save it as UTF-8 text", path);
    return text;
}
