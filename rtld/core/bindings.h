/*
 * For an audit module's sake the loader allocates 32 bytes for each PLT slot of an object, and
 * dlclose does not free them. A program that loads and unloads for ever would grow.
 */
#ifndef CORE_BINDINGS_H
#define CORE_BINDINGS_H

#include "rtld/core/object.h"

/* As it closes. The loader forgets the block, so one that does free it cannot do so twice. */
void bindings_take(struct object *object);
/* Once it is unmapped, and no thread can be binding through it. */
void bindings_free(struct object *object);

#endif
