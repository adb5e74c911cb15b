/*
 * The plans that `cloison prepare` makes. They go by an object's bytes and not its inode, so they
 * hold for any copy of it: in an image, in a chroot or on another machine.
 *
 * Root may prepare a file that was made to have another's key. So each holds the bytes that were
 * analysed, between its tables and its struct plan, and the runtime compares them all.
 */
#ifndef LAUNCH_PREPARED_H
#define LAUNCH_PREPARED_H

#include "base/sys.h"
#include "formats/plan.h"

/* Searched after the user's own cache. */
#define SYSTEM_CACHE "/var/cache/cloison"
#define PREPARED_SUFFIX ".prepared"

/* The top bit gives every key the same number of digits. */
#define KEY_TOP_BIT (1ULL << 63)

/* A digest of this build's cloison-helper. */
extern const uint64_t analyzer_id;

/* The object's head has its build id. `analyzer` is analyzer_id, plus VARIANT_EVERY_SYSCALL for
 * that.
 */
static inline uint64_t prepared_key(uint64_t analyzer, int fd, size_t size)
{
    char head[PLAN_HEAD_BYTES] = {0};
    sys_read_at(fd, head, sizeof head, 0);
    uint64_t key = hash_bytes(analyzer, &size, sizeof size);
    return hash_bytes(key, head, sizeof head) | KEY_TOP_BIT;
}

static inline uint64_t prepared_original_offset(const struct plan *plan)
{
    return align_up(plan->tables_offset + plan->tables_size, PAGE_BYTES);
}

/* Whether `size` bytes of `fd` are also at `offset` in `other`. Both files must be that long. */
static inline bool prepared_is_same(int fd, size_t size, int other, uint64_t offset)
{
    const uint64_t *left = sys_map(0, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
    const uint64_t *right = sys_map(0, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, other, offset);
    size_t at = 0, words = size / sizeof *left;
    while (left && right && at < words && left[at] == right[at])
        at++;
    bool is_same =
        left && right && at == words && memcmp(left + at, right + at, size % sizeof *left) == 0;
    if (left)
        sys(munmap, left, size);
    if (right)
        sys(munmap, right, size);
    return is_same;
}

#endif
