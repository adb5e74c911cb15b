/* Protects each object as it is loaded. */
#ifndef KEYS_OBJECTS_H
#define KEYS_OBJECTS_H

#include "rtld/core/object.h"

/* Before its compartments are made: starts the program again if its policy needs more guarding. */
void keys_expect_object(const struct object *object);

/* Sets what the policies say of a compartment's memory. `part` is one of the object's. */
void keys_take_compartment(struct compartment *compartment, const struct object *object,
                           struct policy_name part, bool is_new);

/* Once its gates are in place, and before any of its code has run. */
void keys_take_object(struct object *object);

/* Once the first objects are loaded. The loader made their records before there was a heap. */
void keys_take_link_maps(void);

#endif
