/* The allocation functions under protection keys: they take all rights, and check the caller's. */
#ifndef HEAP_GUARDED_H
#define HEAP_GUARDED_H

#include "formats/known.h"
#include "rtld/core/object.h"

/* Returns the function to install in place of `plain`, which it calls. */
uintptr_t guarded_function(enum known_function known, uintptr_t plain);
/* What that function has the runtime do. `from` is its return address. */
uintptr_t guarded_serve(unsigned known, uintptr_t first, uintptr_t second, uintptr_t from);

#endif
