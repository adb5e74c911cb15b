/* The bytes of --find and --find-file, and the search for their copies in any source of memory. */
#ifndef CHERITREE_SECRETS_H
#define CHERITREE_SECRETS_H

#include "tools/cheritree/snapshot.h"

#define MOST_SECRET_BYTES (1UL << 20)

/* Both refuse bytes that cannot be searched for. The first wipes its argument. */
struct secret secret_of_text(char *text);
struct secret secret_of_file(const char *path);

/* Gives zeros for what is not there. */
typedef void memory_reader(void *state, uint64_t address, void *buffer, size_t size);

/*
 * Adds each copy that starts between the two addresses, and ends by `limit`, to the secret. Its
 * copies do not overlap, provided that calls go up through memory.
 */
void secret_search(struct secret *secret, uint64_t start, uint64_t end, uint64_t limit,
                   memory_reader *read, void *state);

#endif
