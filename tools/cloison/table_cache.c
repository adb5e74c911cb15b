#include "tools/cloison/table_cache.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "launch/cache_entry.h"
#include "launch/helper.h"
#include "tools/cloison/options.h"
#include "tools/lib/helper_words.h"
#include "tools/lib/output.h"

#define MOST_CACHED_BYTES (1UL << 20)
/* A script may write a new policy for each run, so entries share a few names. */
#define ENTRY_BITS 8

/*
 * An entry is the sources, the table and a sum of the table. The sources start with the identity of
 * cloison-policy, which so stands for the format's version.
 */
struct sources {
    char *start;
    size_t size;
    uint64_t key; /* Chooses the entry's name. */
};

static char *add_room(struct sources *sources, size_t size)
{
    sources->start = checked(realloc(sources->start, sources->size += size));
    return sources->start + sources->size - size;
}

static void add_identity(struct sources *sources, const struct stat *file)
{
    const uint64_t identity[] = {cache_entry_key(0, file), (uint64_t)file->st_size};
    memcpy(add_room(sources, sizeof identity), identity, sizeof identity);
}

/* Only a regular file can be read twice. Messages name it as it was given. */
static bool add_policy(struct sources *sources, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) ||
        sources->size + (size_t)file.st_size > MOST_CACHED_BYTES)
        return false;
    size_t size = (size_t)file.st_size, name_size = strlen(path) + 1;
    sources->key = hash_bytes(sources->key, path, name_size);
    sources->key = hash_bytes(sources->key, &file.st_ino, sizeof file.st_ino);
    memcpy(add_room(sources, name_size), path, name_size);
    add_identity(sources, &file);
    int fd = sys_open(path, O_RDONLY | O_NONBLOCK);
    /* Asking for one more byte shows a file whose size is not true, as in /proc. */
    bool is_whole = fd >= 0 && pread(fd, add_room(sources, size + 1), size + 1, 0) == (ssize_t)size;
    sources->start[sources->size - 1] = '\0';
    sys(close, fd);
    return is_whole;
}

static bool gather(struct sources *sources, const struct session *session,
                   const char *const *policies)
{
    char reader[PATH_MAX];
    struct stat file;
    *sources =
        (struct sources){.key = hash_bytes(HASH_START, session->home, strlen(session->home))};
    if (!text_format(reader, sizeof reader, "%s" HELPERS_FOLDER POLICY_READER, session->home) ||
        stat(reader, &file) != 0)
        return false;
    add_identity(sources, &file);
    while (*policies && add_policy(sources, *policies))
        policies++;
    return !*policies;
}

static bool is_only_ours(int fd, struct stat *file)
{
    return fstat(fd, file) == 0 && file->st_uid == geteuid() &&
           !(file->st_mode & (S_IWGRP | S_IWOTH));
}

/* It shows damage, as after a power cut. */
static uint64_t sum_of(struct bytes table)
{
    const uint64_t start[2] = {table.size, 0};
    size_t count = table.size / sizeof(uint64_t), whole = count * sizeof(uint64_t);
    return hash_bytes(hash_with_secret(start, table.start, count), table.start + whole,
                      table.size - whole);
}

static bool find(struct bytes *table, int folder, const char *name, const struct sources *sources)
{
    struct stat file;
    uint64_t sum;
    int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return false;
    size_t size = is_only_ours(fd, &file) ? (size_t)file.st_size : 0;
    char *entry = size > sources->size + sizeof sum ? malloc(size) : NULL;
    bool is_same = entry && pread(fd, entry, size, 0) == (ssize_t)size &&
                   memcmp(entry, sources->start, sources->size) == 0;
    close(fd);
    if (is_same) {
        *table = (struct bytes){entry + sources->size, size - sources->size - sizeof sum, 0};
        memcpy(&sum, table->start + table->size, sizeof sum);
        if (sum == sum_of(*table))
            return true;
    }
    free(entry);
    return false;
}

/* A run goes on as well without its entry, so a failure is not reported. */
static void store(const char *folder, const char *name, const struct sources *sources,
                  struct bytes table)
{
    uint64_t sum = sum_of(table);
    char path[PATH_MAX], unfinished[PATH_MAX];
    /* Writing past this limit would raise a signal. */
    bool fits = sources->size + table.size + sizeof sum <= sys_limit(RLIMIT_FSIZE) &&
                text_format(path, sizeof path, "%s/%s", folder, name) &&
                text_format(unfinished, sizeof unfinished, "%s.%d", path, getpid());
    int fd = fits ? open(unfinished, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    if (fd < 0)
        return;
    if (!write_whole(fd, sources->start, sources->size) ||
        !write_whole(fd, table.start, table.size) || !write_whole(fd, &sum, sizeof sum) ||
        rename(unfinished, path) != 0)
        unlink(unfinished);
    close(fd);
}

struct bytes table_cache_read(const struct session *session, const char *const *policies,
                              const char *const *request)
{
    struct sources before = {0}, after = {0};
    struct bytes table;
    struct stat status;
    char name[NAME_MAX];
    int folder = sys_open(session->cache, O_PATH | O_DIRECTORY);
    bool is_cacheable =
        folder >= 0 && is_only_ours(folder, &status) && gather(&before, session, policies);
    text_format(name, sizeof name, "cloison-policy.%lu.table", hash_slot(before.key, ENTRY_BITS));
    if (!is_cacheable || !find(&table, folder, name, &before)) {
        table = helper_run(session, request, -1);
        /* The helper has read the files itself, and they may have changed meanwhile. */
        if (is_cacheable && gather(&after, session, policies) && after.size == before.size &&
            memcmp(after.start, before.start, before.size) == 0)
            store(session->cache, name, &before, table);
    }
    sys(close, folder);
    free(before.start);
    free(after.start);
    return table;
}
