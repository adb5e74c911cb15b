#include "tools/cloison-helper/cache.h"

#include <dirent.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/sys.h"
#include "base/text.h"
#include "tools/lib/cache_folder.h"
#include "tools/lib/list.h"

#define MOST_BYTES (2ULL << 30)
#define KEY_DIGITS 16
/* A folder of this size lists about a hundred entries. */
#define FOLDER_BYTES_PER_PRUNING 8192

struct entry {
    uint32_t last_used;
    uint64_t size;
    char name[NAME_MAX + 1];
};

static char unfinished[PATH_MAX];

static void remove_unfinished(void)
{
    unlink(unfinished);
}

int cache_begin(const char *path)
{
    if (!*path || !text_format(unfinished, sizeof unfinished, "%s.XXXXXX", path))
        return -1;
    make_folders(unfinished, 0700);
    int fd = mkstemp(unfinished);
    if (fd < 0)
        return -1;
    atexit(remove_unfinished);
    return fd;
}

/* The folder may be one that the user keeps other things in. */
static bool is_entry(const char *name)
{
    return strspn(name, "0123456789abcdef") == KEY_DIGITS &&
           text_after(name + KEY_DIGITS, ".plan.");
}

/* Reading the whole folder for each new entry would take quadratic time, so a large one waits. */
static bool is_due(DIR *folder, uint64_t dice)
{
    struct stat status = {0};
    fstat(dirfd(folder), &status);
    return hash_slot(dice, 32) % ((uint64_t)status.st_size / FOLDER_BYTES_PER_PRUNING + 1) == 0;
}

static void prune(const char *path, uint64_t dice)
{
    char folder_path[PATH_MAX];
    text_format(folder_path, sizeof folder_path, "%s", path);
    DIR *folder = opendir(dirname(folder_path));
    if (!folder)
        return;
    bool looks = is_due(folder, dice);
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
    prune(path, (uint64_t)stamp);
    return true;
}
