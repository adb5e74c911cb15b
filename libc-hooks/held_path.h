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
    FIND_FILE,    /* Through every link. */
    FIND_ITSELF,  /* The same, but a link at the end is the file. */
    FIND_OR_MAKE, /* Through every link; if nothing is there, the entry that would be made. */
    FIND_ENTRY,   /* The last name, in its folder. */
};

struct held_path {
    size_t slot; /* In the table of held descriptors, from 1; or 0. */
    int fd;
    bool is_entry;
    char given[PATH_MAX];   /* The caller fills it in. It is used up. */
    char name[PATH_MAX];    /* Absolute, with no link in it. Empty if /proc does not tell. */
    char through[PATH_MAX]; /* What to give the kernel. */
};

/* Returns 0, or a negated errno. held_path_release must follow either way. */
long held_path_find(struct held_path *held, int folder, enum path_search search);
void held_path_release(struct held_path *held);

/* Makes a call that closes or replaces descriptors, unless that would take one that is held. */
long held_path_close_others(const struct registers *registers, unsigned first, unsigned last);

#endif
