/* Sends calls within a compartment the long way, where a shortcut (shortcut.h) could go wrong. */
#ifndef CORE_SHORTCUTS_H
#define CORE_SHORTCUTS_H

#include "rtld/core/object.h"

/* Call it for each new object, once its compartments are known. */
void shortcuts_take_object(const struct object *object);
/* From now on, each call within the object passes its gate. */
void shortcuts_close(const struct object *object);
/* In every object, now and later. */
void shortcuts_forbid(void);
/* If so, the loader binds all of the object's slots as it loads it. */
bool shortcuts_watch_bindings(const struct object *object);
/* The object at `importer` has had its slot for this symbol bound to another object. */
void shortcuts_note_binding(uintptr_t importer, const char *symbol);
/* The program may now write these pages, and so patch a function or a slot. */
void shortcuts_note_writable(const struct object *object, uintptr_t low, uintptr_t high);

#endif
