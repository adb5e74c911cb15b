/* Adds files to the folder of plans. An entry has no name until it is whole. */
#ifndef HELPER_CACHE_H
#define HELPER_CACHE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/*
 * Tells other processes that this one is making the entry. False if one of them is, and has not
 * ended during the wait. They may have made it by now.
 */
bool cache_lock(const char *path, bool waits);

/* Whether the runtime would use the entry. */
bool cache_has(const char *path, uint64_t key);

/* A descriptor to write the entry to, or -1 if code cannot be kept at that path. */
int cache_begin(const char *path);

/* Names the entry, with `stamp` as its modification time. */
bool cache_commit(int fd, const char *path, int64_t stamp, uid_t owner);

/* Drops old entries if the folder is full. `path` is the last of those added; `dice` is a hash. */
void cache_prune(const char *path, uint64_t dice, size_t added);

/* Lifts the lock, and removes an entry that was not finished. */
void cache_end(void);
/* In a child: leaves both to the parent. */
void cache_forget(void);

#endif
