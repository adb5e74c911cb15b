/* The allocation functions under protection keys: they take all rights, and check the caller's. */
#ifndef HEAP_GUARDED_H
#define HEAP_GUARDED_H

#include "formats/known.h"
#include "rtld/core/object.h"

/* As overlay_replace, with a function that calls `plain`. */
bool guarded_replace(const struct object *libc, enum known_function known, uintptr_t plain);
/* What that function has the runtime do. `from` is its return address. */
uintptr_t guarded_serve(unsigned known, uintptr_t first, uintptr_t second, uintptr_t from);
/* The same, for `free` with another role's rights. */
uintptr_t guarded_free_as(uint32_t role, uintptr_t pointer, uintptr_t from);

#endif
