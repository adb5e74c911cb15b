#ifndef TOOLS_OUTPUT_H
#define TOOLS_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>

/* Sets errno on failure. */
bool write_whole(int fd, const void *bytes, size_t size);

#endif
