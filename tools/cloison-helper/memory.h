#ifndef HELPER_MEMORY_H
#define HELPER_MEMORY_H

#include <stddef.h>

/* Readies the heap for the analysis of objects of up to this size, which then has fewer faults. */
void memory_expect(size_t object_size);

#endif
