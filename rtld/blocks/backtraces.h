/*
 * The calls that led to an allocation or a free, for reports. A block's record has room only for a
 * site, so each distinct backtrace gets a copy of its site, with a number of its own.
 */
#ifndef BLOCKS_BACKTRACES_H
#define BLOCKS_BACKTRACES_H

#include <stddef.h>
#include <stdint.h>

/* The copy of `site` for the calls that are open now; or `site`, if there is no room for more. */
uint32_t backtraces_record(uint32_t site);
/* Return addresses, from the newest. Gives none for a site that is no such copy. Slow. */
size_t backtraces_find(uint32_t site, const uintptr_t **calls);

#endif
