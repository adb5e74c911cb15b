/* Reads a pipe into memory. A pipe is the one channel that a sandbox is sure to leave us. */
#ifndef LAUNCH_BYTES_H
#define LAUNCH_BYTES_H

#include "base/sys.h"

struct bytes {
    char *start;
    size_t size, capacity;
};

#define FIRST_CAPACITY (64 * 1024UL)

/* Returns 0, or a negated errno. */
static inline long bytes_read(struct bytes *bytes, int fd)
{
    *bytes = (struct bytes){sys_allocate(FIRST_CAPACITY), 0, FIRST_CAPACITY};
    while (bytes->start) {
        long count = sys(read, fd, bytes->start + bytes->size, bytes->capacity - bytes->size);
        if (count <= 0)
            return count == -EAGAIN ? 0 : count;
        bytes->size += (size_t)count;
        if (bytes->size < bytes->capacity)
            continue;
        long moved =
            sys(mremap, bytes->start, bytes->capacity, 2 * bytes->capacity, MREMAP_MAYMOVE);
        if (moved < 0)
            return moved;
        bytes->start = (char *)moved;
        bytes->capacity *= 2;
    }
    return -ENOMEM;
}

static inline void bytes_free(struct bytes bytes)
{
    if (bytes.start)
        sys(munmap, bytes.start, bytes.capacity);
}

#endif
