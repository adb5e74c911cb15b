#include "tools/cloison-helper/cache.h"

#include <dirent.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/sys.h"
#include "base/text.h"
#include "launch/cache_entry.h"
#include "tools/lib/cache_folder.h"
#include "tools/lib/list.h"

#define MOST_BYTES (2ULL << 30)
#define LONGEST_WAIT_SECONDS 60
#define KEY_DIGITS 16
/* A folder of this size lists about a hundred entries. */
#define FOLDER_BYTES_PER_PRUNING 8192

struct entry {
    uint32_t last_used;
    uint64_t size;
    char name[NAME_MAX + 1];
};

static char unfinished[PATH_MAX], lock_path[PATH_MAX];
static int lock = -1;

void cache_end(void)
{
    if (*unfinished)
        unlink(unfinished);
    if (lock >= 0)
        unlink(lock_path);
    cache_forget();
}

void cache_forget(void)
{
    close(lock);
    lock = -1;
    *unfinished = '\0';
}

static void interrupt(int number)
{
    (void)number;
}

/* The holder may have been stopped, and the lock only saves work. */
static bool wait_for(int fd, struct flock *whole)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt}, NULL);
    alarm(LONGEST_WAIT_SECONDS);
    bool is_held = fcntl(fd, F_OFD_SETLKW, whole) == 0;
    alarm(0);
    return is_held;
}

static bool prepare_folder(const char *path)
{
    char *copy = strdupa(path);
    return *path && make_folders(copy, 0700) && cache_folder_is_genuine(dirname(copy));
}

bool cache_lock(const char *path, bool waits)
{
    struct flock whole = {.l_type = F_WRLCK};
    struct stat file;
    if (!prepare_folder(path) || !text_format(lock_path, sizeof lock_path, "%s.lock", path))
        return true;
    int fd = open(lock_path, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK, 0600);
    /* Another user must not be able to hold up a start. */
    bool is_ours = fd >= 0 && fstat(fd, &file) == 0 && file.st_uid == geteuid();
    bool is_held = is_ours && fcntl(fd, F_OFD_SETLK, &whole) == 0;
    bool is_busy = is_ours && !is_held && errno == EAGAIN;
    if (is_held || (is_busy && waits && wait_for(fd, &whole))) {
        lock = fd;
        return true;
    }
    if (is_ours && !is_busy)
        unlink(lock_path);
    close(fd);
    return !is_busy;
}

bool cache_has(const char *path, uint64_t key)
{
    struct plan plan;
    int fd = cache_folder_is_genuine(dirname(strdupa(path)))
                 ? cache_entry_open(path, &plan, key, false)
                 : -1;
    close(fd);
    return fd >= 0;
}

int cache_begin(const char *path)
{
    int fd = prepare_folder(path) && text_format(unfinished, sizeof unfinished, "%s.XXXXXX", path)
                 ? mkstemp(unfinished)
                 : -1;
    if (fd < 0)
        *unfinished = '\0';
    return fd;
}

/* The folder may be one that the user keeps other things in. */
static bool is_entry(const char *name)
{
    return strspn(name, "0123456789abcdef") == KEY_DIGITS &&
           text_after(name + KEY_DIGITS, ".plan.");
}

/* Reading the whole folder for each new entry would take quadratic time, so a large one waits. */
static bool is_due(DIR *folder, uint64_t dice, size_t added)
{
    struct stat status = {0};
    fstat(dirfd(folder), &status);
    return hash_slot(dice, 32) % ((uint64_t)status.st_size / FOLDER_BYTES_PER_PRUNING + 1) < added;
}

void cache_prune(const char *path, uint64_t dice, size_t added)
{
    char folder_path[PATH_MAX];
    text_format(folder_path, sizeof folder_path, "%s", path);
    DIR *folder = opendir(dirname(folder_path));
    if (!folder)
        return;
    bool looks = is_due(folder, dice, added);
    LIST(struct entry) entries = {0};
    uint64_t total = 0;
    struct stat file;
    for (const struct dirent *found; looks && (found = readdir(folder));) {
        if (!is_entry(found->d_name) || strcmp(found->d_name, text_file_name(path)) == 0 ||
            fstatat(dirfd(folder), found->d_name, &file, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        struct entry entry = {(uint32_t)file.st_atime, (uint64_t)file.st_size, ""};
        text_format(entry.name, sizeof entry.name, "%s", found->d_name);
        list_add(&entries, entry);
        total += entry.size;
    }
    list_sort(&entries);
    list_each (entry, &entries)
        if (total > MOST_BYTES && unlinkat(dirfd(folder), entry->name, 0) == 0)
            total -= entry->size;
    free(entries.items);
    closedir(folder);
}

bool cache_commit(int fd, const char *path, int64_t stamp, uid_t owner)
{
    struct timespec times[] = {{.tv_nsec = UTIME_NOW}, {.tv_sec = stamp}};
    struct stat file;
    /* Without this, a power cut could leave a stamped entry with holes in it. */
    if (fdatasync(fd) != 0)
        return false;
    /* A file system that rounds times or maps owners would make the runtime reject the entry. */
    if (futimens(fd, times) != 0 || fstat(fd, &file) != 0)
        return false;
    errno = EOPNOTSUPP;
    if (file.st_mtime != stamp || file.st_uid != owner || (file.st_mode & (S_IWGRP | S_IWOTH)) ||
        rename(unfinished, path) != 0)
        return false;
    *unfinished = '\0';
    return true;
}
