#include "libc-hooks/held_path.h"

#include <string.h>

#include "rtld/core/lock.h"

#define MOST_HELD 4096
#define MOST_LINKS 40

/* Under the runtime's lock. A child has descriptors of its own, so each row names its process. */
static struct {
    int pid, fd;
} rows[MOST_HELD];
static size_t row_count;

static long hold(struct held_path *held, int folder, const char *path, int flags)
{
    int lowest = (int)sys(openat, folder, path, flags | O_PATH | O_CLOEXEC);
    if (lowest < 0)
        return lowest;
    /* The program's own call must still get the lowest number. */
    held->fd = (int)sys(fcntl, lowest, F_DUPFD_CLOEXEC, lowest + 1);
    if (held->fd >= 0)
        sys(close, lowest);
    else
        held->fd = lowest;

    uint64_t mask = runtime_lock();
    size_t index = 0;
    while (index < row_count && rows[index].pid)
        index++;
    if (index < MOST_HELD) {
        rows[index].pid = sys_pid();
        rows[index].fd = held->fd;
        held->slot = index + 1;
        row_count += index == row_count;
    }
    runtime_unlock(mask);
    if (!held->slot)
        sys(close, held->fd);
    return held->slot ? 0 : -EMFILE;
}

void held_path_release(struct held_path *held)
{
    if (!held->slot)
        return;
    __atomic_store_n(&rows[held->slot - 1].pid, 0, __ATOMIC_RELEASE);
    sys(close, held->fd);
    held->slot = 0;
}

long held_path_close_others(const struct registers *registers, unsigned first, unsigned last)
{
    uint64_t mask = runtime_lock();
    bool is_held = false;
    for (size_t i = 0; i < row_count; i++)
        is_held |= rows[i].pid && (unsigned)rows[i].fd >= first && (unsigned)rows[i].fd <= last &&
                   rows[i].pid == sys_pid();
    long result = !is_held                         ? syscall_perform_locked(registers)
                  : registers->result == SYS_close ? -EBADF
                                                   : -EBUSY;
    runtime_unlock(mask);
    return result;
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
    size_t used = strlen(sys_path_of(held->fd, held->name, PATH_MAX)), length = 0;
    while (last[length] && last[length] != '/')
        length++;
    bool fits =
        text_format(held->through, PATH_MAX, "/proc/thread-self/fd/%d/%s", held->fd, last) &&
        (!used || text_format(held->name + used, PATH_MAX - used, used > 1 ? "/%.*s" : "%.*s",
                              (int)length, last));
    return fits ? 0 : -ENAMETOOLONG;
}

long held_path_find(struct held_path *held, int folder, enum path_search search)
{
    held->is_entry = false;
    long error = search == FIND_ENTRY
                     ? -ENOENT
                     : hold(held, folder, held->given, search == FIND_ITSELF ? O_NOFOLLOW : 0);
    if (!error) {
        sys_path_of(held->fd, held->name, PATH_MAX);
        text_format(held->through, PATH_MAX, "/proc/thread-self/fd/%d", held->fd);
    }
    if (error != -ENOENT || search == FIND_FILE || search == FIND_ITSELF)
        return error;

    /* A link that leads to nothing says where the file is to be made. */
    for (int links = 0; !(error = hold_entry(held, folder)) && search == FIND_OR_MAKE; links++) {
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
