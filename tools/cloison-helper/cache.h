/* Adds files to the folder of plans. An entry has no name until it is whole. */
#ifndef HELPER_CACHE_H
#define HELPER_CACHE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* A descriptor to write the entry to, or -1 if code cannot be kept at that path. */
int cache_begin(const char *path);

/*
 * Names the entry, with `stamp` as its modification time. Drops old entries if the folder is full.
 */
bool cache_commit(int fd, const char *path, int64_t stamp, uid_t owner);

#endif
