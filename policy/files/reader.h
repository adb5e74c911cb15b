/* Reads JSON and `Version 1` text policies, and merges them into one table. Hosted. */
#ifndef POLICY_FILES_READER_H
#define POLICY_FILES_READER_H

#include "policy/table.h"

#define POLICY_MAX_BYTES (16u << 20)
#define POLICY_MAX_DEPTH 32

struct policy_source {
    const char *name; /* The file to read if `text` is NULL; otherwise only for messages. */
    const char *text;
    size_t length;
};

/*
 * Returns one malloc'd block of table->size bytes; no sources give an empty table. On a mistake,
 * returns NULL and sets *error to a malloc'd line, "FILE:LINE:COLUMN: cause", which has neither the
 * tool's name nor a newline. Running out of memory ends the process with status 125.
 */
struct policy_table *policy_read(const struct policy_source *sources, size_t count, char **error);

/* The same, for files alone. */
struct policy_table *policy_read_files(const char *const *paths, size_t count, char **error);

/* The table as one canonical JSON text, malloc'd. Reading it gives the same decisions. */
char *policy_to_json(const struct policy_table *table);

/*
 * A malloc'd line, in the form of the reader's errors, for a claim that has a rival:
 * "FILE:LINE:COLUMN: WHAT is assigned to compartment A and B (...)".
 */
struct policy_claim;
char *policy_describe_rivalry(const struct policy_table *table, const struct policy_claim *claim,
                              const char *what);

#endif
