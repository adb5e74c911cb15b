#ifndef HEAP_INTERFACE_H
#define HEAP_INTERFACE_H

#include "rtld/core/object.h"

/* Takes over a C library's malloc and its kin. C++'s new and delete call those. */
void interface_replace(const struct object *libc);

#endif
