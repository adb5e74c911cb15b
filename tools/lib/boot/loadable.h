#ifndef TOOLS_LIB_BOOT_LOADABLE_H
#define TOOLS_LIB_BOOT_LOADABLE_H

#include <stddef.h>

/* Refuses a pure-capability file that the loader could not open, with the loader's reason. */
void require_loadable(const char *path, const void *bytes, size_t size);

#endif
