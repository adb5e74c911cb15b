/* The mappings, threads and bytes of a process that stands still, or of a core file. */
#ifndef CHERITREE_TARGET_H
#define CHERITREE_TARGET_H

#include <stdio.h>

#include "tools/cheritree/process/x86_64.h"
#include "tools/cheritree/ranges.h"
#include "tools/cheritree/snapshot.h"

#define DELETED_SUFFIX " (deleted)"

struct mapping {
    uint64_t start, end, offset;
    uint8_t permissions;
    bool is_shared;
    char *path; /* Empty if it is anonymous. */
};

struct task {
    int id;
    struct cpu cpu;
};

struct target {
    char *name; /* "process 1234", or the core file's. */
    int id;     /* Of a living thread; 0 for a core file. */
    LIST(struct mapping) mappings;
    LIST(struct task) tasks;
    /* Returns how many bytes it could read from the start. */
    size_t (*read)(const struct target *target, uint64_t address, void *buffer, size_t size);
    int memory;        /* A descriptor. */
    struct core *core; /* Private to core.c. */
};

/* `memory` is an open /proc/ID/mem, or 0. Returns false, with errno, if the process has gone. */
bool target_open_live(struct target *target, int id, int memory);
void target_close_live(struct target *target);
void target_open_core(struct target *target, const char *path);
/* /proc/ID/NAME, or NULL. */
FILE *target_listing(int id, const char *name);
/* A number from /proc/ID/status, or 0. */
int target_status(int id, const char *field);

/* The first that ends after the address, or the end of the list. */
const struct mapping *target_mapping_from(const struct target *target, uint64_t address);
const struct mapping *target_mapping_at(const struct target *target, uint64_t address);
/* Whether the program has never touched these pages, so that reading them would only make them. */
bool target_is_blank(const struct target *target, uint64_t address, size_t size);
struct mapping_details {
    uint8_t key;       /* Its protection key. */
    bool has_contents; /* Some of its pages are in memory, or swapped out. */
};
/* For each mapping, malloc'd. A core file has none of this, and gives all 0. */
struct mapping_details *target_details(const struct target *target);
/* The parts of a mapping that may hold anything but zeros. */
span_list target_filled(const struct target *target, const struct mapping *mapping,
                        const struct mapping_details *details);
/* The parts of a mapping that a core file has stored. */
span_list target_stored(const struct target *target, const struct mapping *mapping);
/* Whether a core file has left out this anonymous mapping, as MADV_DONTDUMP has it do. */
bool target_lacks(const struct target *target, const struct mapping *mapping);
/* The file that a mapping shows, even from another mount namespace; -1 with errno. */
int target_open_file(const struct target *target, const struct mapping *mapping);

/* Pages that cannot be read give zeros. Returns how many bytes those are. */
size_t target_read_some(const struct target *target, uint64_t address, void *buffer, size_t size);
/* For the runtime's own records, which must be there. */
void target_read(const struct target *target, uint64_t address, void *buffer, size_t size);
uint64_t target_word(const struct target *target, uint64_t address);
char *target_text(const struct target *target, uint64_t address);

#endif
