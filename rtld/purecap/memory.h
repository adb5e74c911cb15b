/* RAM, handed out once and never taken back. */
#ifndef PURECAP_MEMORY_H
#define PURECAP_MEMORY_H

#include "formats/purecap/debug.h"
#include "formats/purecap/elf_file.h"

void memory_start(struct range free);

/*
 * Zeroed, aligned to at least `alignment`, and padded so that a capability to all of it reaches
 * nothing else. When there is none, it refuses to go on, and names `purpose`.
 */
void *memory_take(size_t size, size_t alignment, const char *purpose);

#define memory_array(type, count)                                                                  \
    ((type *)memory_take((count) * sizeof(type), _Alignof(type), "the loader's tables"))

/* Lists memory for sweeps and tools. All that can hold a program's capability is listed. */
struct region *memory_describe(const void *start, size_t size, enum region_kind kind,
                               uint32_t compartment);

#endif
