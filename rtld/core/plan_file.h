/* Gets an object's plan from the cache, or has the helper make it. */
#ifndef CORE_PLAN_FILE_H
#define CORE_PLAN_FILE_H

#include "formats/plan.h"
#include "launch/bytes.h"

struct plan_file {
    enum plan_variant variant; /* Set before it is opened. */
    struct plan plan;
    int fd;             /* Of the cache's entry, or -1 if there can be none. */
    struct bytes bytes; /* The file itself, if there is no entry. */
};

/* `path` names the object in messages. */
void plan_file_open(struct plan_file *file, int object_fd, const char *path);
void plan_file_close(const struct plan_file *file);

/* Maps part of the file over `address`, or anywhere for 0. NULL on failure. */
void *plan_file_map(const struct plan_file *file, uintptr_t address, size_t size, int protection,
                    uint64_t offset);

#endif
