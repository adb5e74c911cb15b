/* No other allocator may serve a process that has a protected heap. */
#ifndef HEAP_ALLOCATORS_H
#define HEAP_ALLOCATORS_H

#include "rtld/core/object.h"

/*
 * The path of the stand-in (rtld/allocators/) for a library that the loader seeks, or else `name`.
 */
const char *allocators_choose(const char *name);
bool allocators_is_stand_in(const struct object *object);

/* Refuses an object that brings an allocator, or needs one that is not there. */
void allocators_check(const struct object *object);

#endif
