/*
 * Holds on to a file between the check of its name and its use. The file, or the folder of an
 * entry, is opened with O_PATH, and the program's call is given a path through that descriptor. So
 * no link or folder that changes meanwhile can lead it elsewhere.
 */
#ifndef LIBC_HOOKS_HELD_PATH_H
#define LIBC_HOOKS_HELD_PATH_H

#include "machine.h"
#include <linux/limits.h>

enum path_search {
    FIND_FILE = 1,      /* Through every link on the way. */
    FIND_PAST_LINK = 2, /* Through one at the end too. */
    FIND_ENTRY = 4, /* The last name, in its folder; with FIND_FILE, only if nothing is there. */
};

struct held_path {
    int fd;
    bool is_held, is_entry;
    char given[PATH_MAX];   /* The caller fills it in. It is used up. */
    char name[PATH_MAX];    /* Absolute, with no link in it. Empty if /proc does not tell. */
    char through[PATH_MAX]; /* What to give the kernel. */
};

/* Returns 0, or a negated errno. held_path_release must follow either way. */
long held_path_find(struct held_path *held, int folder, unsigned search);
void held_path_release(struct held_path *held);

#endif
