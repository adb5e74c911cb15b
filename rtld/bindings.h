/*
 * For an audit module's sake the loader allocates 32 bytes for each PLT slot of an object, and
 * dlclose does not free them. A program that loads and unloads for ever would grow.
 */
#ifndef RTLD_BINDINGS_H
#define RTLD_BINDINGS_H

#include "rtld/core/object.h"

/* As the object closes: takes that block from the loader, so that it cannot be freed twice. */
void bindings_take(struct object *object);
/* Once the object is unmapped, and no thread can be binding through it. */
void bindings_free(struct object *object);

#endif
