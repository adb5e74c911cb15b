/* Protects each object as it is loaded. */
#ifndef KEYS_OBJECTS_H
#define KEYS_OBJECTS_H

#include "rtld/core/object.h"

/* As soon as the C runtime has its compartment. */
void keys_take_libc(void);

/* Sets what the policies say of a compartment's memory, for each part of the object. */
void keys_take_compartment(struct compartment *compartment, const struct object *object,
                           const struct policy_membership *member, bool is_new);

/* Once its gates are in place, and before any of its code has run. */
void keys_take_object(struct object *object);

/* Once the first objects are loaded. The loader made their records before there was a heap. */
void keys_take_link_maps(void);

#endif
