#ifndef ANALYSIS_ALLOCATORS_H
#define ANALYSIS_ALLOCATORS_H

#include "tools/lib/analysis/object.h"

/*
 * A function that shows the object to hold jemalloc, tcmalloc or mimalloc, or to need a part of one
 * that its stand-in (rtld/allocators/) lacks; else "".
 */
const char *allocators_foreign_function(const struct elf_object *object);

/* For PLAN_CHANGES_NEW. */
bool allocators_change_new(const struct elf_object *object);

#endif
