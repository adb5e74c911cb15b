/*
 * With the quarantine heap and no keys, the gates of malloc and free are open to a caller that has
 * no rules. The usual call is served there and then, and any other crosses after all.
 */
#ifndef HEAP_UNCROSSED_H
#define HEAP_UNCROSSED_H

#include "rtld/core/object.h"

/* What is to replace the function's body, given what does its work once a call has crossed. */
uintptr_t uncrossed_body(const struct object *libc, enum known_function known, uintptr_t plain);

#endif
