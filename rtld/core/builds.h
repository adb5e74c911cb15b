/* Holds the loaded objects to the policy's "builds", and tells `cloison learn` of theirs. */
#ifndef CORE_BUILDS_H
#define CORE_BUILDS_H

#include "rtld/core/object.h"

/*
 * Before any rule is applied to the object. Refuses a stale policy, unless this is an audit, which
 * goes on as if the policy named no address in the object.
 */
void builds_check(const struct object *object);

/* If `text` is an address, adds the build of its object to this thread's letter. */
void builds_note(const char *text);

#endif
