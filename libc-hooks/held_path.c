#include "libc-hooks/held_path.h"

#include <string.h>

#include "libc-hooks/held_descriptors.h"

#define MOST_LINKS 40

static long hold(struct held_path *held, int folder, const char *path, int flags)
{
    long fd = sys(openat, folder, path, flags | O_PATH | O_CLOEXEC);
    held->fd = fd < 0 ? (int)fd : held_descriptor_take((int)fd);
    held->is_held = held->fd >= 0;
    return held->is_held ? 0 : held->fd;
}

void held_path_release(struct held_path *held)
{
    if (held->is_held)
        held_descriptor_release(held->fd);
    held->is_held = false;
}

/* Slashes at the end stay with the entry, since they say that it must be a folder. */
static long hold_entry(struct held_path *held, int folder)
{
    const char *last = held->given;
    for (const char *at = last; *at; at++)
        last = at[0] == '/' && at[1] && at[1] != '/' ? at + 1 : last;
    text_format(held->name, PATH_MAX, "%.*s.", (int)(last - held->given), held->given);
    long error = *last == '/' ? -EEXIST
                 : *last      ? hold(held, folder, held->name, O_DIRECTORY)
                              : -ENOENT;
    if (error)
        return error;
    held->is_entry = true;
    size_t used = strlen(sys_path_of(held->fd, held->name, PATH_MAX));
    bool fits =
        text_format(held->through, PATH_MAX, "/proc/thread-self/fd/%d/%s", held->fd, last) &&
        (!used || text_format(held->name + used, PATH_MAX - used, used > 1 ? "/%.*s" : "%.*s",
                              (int)(text_find(last, "/") - last), last));
    return fits ? 0 : -ENAMETOOLONG;
}

long held_path_find(struct held_path *held, int folder, unsigned search)
{
    held->is_entry = false;
    long error = search & FIND_FILE
                     ? hold(held, folder, held->given, search & FIND_PAST_LINK ? 0 : O_NOFOLLOW)
                     : -ENOENT;
    if (!error) {
        sys_path_of(held->fd, held->name, PATH_MAX);
        text_format(held->through, PATH_MAX, "/proc/thread-self/fd/%d", held->fd);
    }
    if (error != -ENOENT || !(search & FIND_ENTRY))
        return error;

    /* A link that leads to nothing says where the file is to be made. */
    for (int links = 0; !(error = hold_entry(held, folder)) && (search & FIND_PAST_LINK); links++) {
        long length = sys(readlinkat, AT_FDCWD, held->through, held->given, PATH_MAX - 1);
        if (length <= 0)
            break;
        held->given[length] = '\0';
        int folder_length =
            *held->given == '/' ? 0 : (int)(text_file_name(held->name) - held->name);
        if (links == MOST_LINKS ||
            !text_format(held->through, PATH_MAX, "%.*s%s", folder_length, held->name, held->given))
            return -ELOOP;
        memcpy(held->given, held->through, PATH_MAX);
        held_path_release(held);
    }
    return error;
}
