/*
 * A copy relocation puts a library's variable among the program's data, where each use by a
 * confined library would fault. So each such variable that the plan lists is moved to a page of its
 * own, which belongs to whoever defines it.
 */
#ifndef KEYS_COPIES_H
#define KEYS_COPIES_H

#include "rtld/core/object.h"

/* For the program, before it is relocated. */
void copies_move(const struct object *object);
/* Once its libraries have been loaded. */
void copies_take_pages(void);

/* Where the program had the byte that is now at `address`; or else that address. */
uintptr_t copies_origin(uintptr_t address);

#endif
