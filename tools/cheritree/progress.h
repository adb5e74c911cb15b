/* A line on standard error, if that is a terminal, that tells how far a long walk has come. */
#ifndef CHERITREE_PROGRESS_H
#define CHERITREE_PROGRESS_H

#include <stddef.h>
#include <stdint.h>

/* Call it after reading each place, or each part of a large one. */
void progress_note(size_t places_read, size_t places_found, uint64_t more_bytes);
void progress_end(void);

#endif
