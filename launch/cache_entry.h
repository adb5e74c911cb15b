/* How a plan in the cache is named, and when it may be believed. */
#ifndef LAUNCH_CACHE_ENTRY_H
#define LAUNCH_CACHE_ENTRY_H

#include <linux/limits.h>

#include "base/text.h"
#include "launch/prepared.h"

/* Followed by a user's id: the cache of a program that root has started as that user. */
#define USER_CACHE_PARENT "/var/tmp"
#define USER_CACHE_PREFIX USER_CACHE_PARENT "/cloison-user-"
#define LONGEST_ENTRY_NAME 100

/* Any change to a file moves its change time, which no program can set back. */
static inline uint64_t cache_entry_key(uint64_t analyzer, const struct stat *file)
{
    uint64_t hash = hash_bytes(analyzer, &file->st_dev, sizeof file->st_dev);
    hash = hash_bytes(hash, &file->st_ino, sizeof file->st_ino);
    hash = hash_bytes(hash, &file->st_size, sizeof file->st_size);
    return hash_bytes(hash, &file->st_ctim, sizeof file->st_ctim) | KEY_TOP_BIT;
}

/* Leaves it empty if there is no folder. */
static inline void cache_entry_name(char entry[PATH_MAX], const char *folder, uint64_t key,
                                    const char *object_path)
{
    if (!*folder || !text_format(entry, PATH_MAX, "%s/%lx.plan.%.*s", folder, key,
                                 LONGEST_ENTRY_NAME, text_file_name(object_path)))
        *entry = '\0';
}

/* Anyone can make a folder with the name of a user's cache. */
static inline bool cache_folder_is_genuine(const char *folder)
{
    struct stat status = {0};
    return !text_after(folder, USER_CACHE_PREFIX) ||
           (sys(newfstatat, AT_FDCWD, folder, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            status.st_uid == sys(geteuid) && (status.st_mode & ~S_ISGID) == (S_IFDIR | S_IRWXU));
}

/* A mapping that goes past the file's end would fault. Only the stamp vouches for the rows. */
static inline bool plan_fits_its_file(const struct plan *plan, uint64_t file_size)
{
    for (size_t i = 0; i < PLAN_TABLE_COUNT; i++)
        if (!lies_within(plan->tables[i].offset, plan->tables[i].count, plan->tables_size))
            return false;
    return (plan->gates_offset | plan->tables_offset) % PAGE_BYTES == 0 &&
           lies_within(plan->gates_offset, plan->gates_size, file_size) &&
           lies_within(plan->tables_offset, plan->tables_size, file_size) &&
           plan->soname < plan->tables[PLAN_STRINGS].count &&
           plan->build < plan->tables[PLAN_STRINGS].count &&
           plan->allocator_function < plan->tables[PLAN_STRINGS].count &&
           plan->head_size <= PLAN_HEAD_BYTES;
}

static inline bool cache_entry_read(struct plan *plan, int fd, uint64_t key, struct stat *file)
{
    return sys(fstat, fd, file) == 0 && (size_t)file->st_size >= sizeof *plan &&
           sys_read_at(fd, plan, sizeof *plan, (size_t)file->st_size - sizeof *plan) ==
               sizeof *plan &&
           plan->magic == PLAN_MAGIC && plan->version == PLAN_VERSION && plan->key == key &&
           plan_fits_its_file(plan, (uint64_t)file->st_size);
}

/* An entry is code that will run as us, so nobody else may have been able to write it. */
static inline int cache_entry_open(const char *path, struct plan *plan, uint64_t key,
                                   bool may_be_roots)
{
    struct stat file = {0};
    int fd = sys_open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0 || (cache_entry_read(plan, fd, key, &file) &&
                   ((may_be_roots && file.st_uid == 0) || file.st_uid == sys(geteuid)) &&
                   !(file.st_mode & (S_IWGRP | S_IWOTH)) &&
                   file.st_mtime == plan_stamp(key, (uint64_t)file.st_size)))
        return fd;
    sys(close, fd);
    return -1;
}

#endif
