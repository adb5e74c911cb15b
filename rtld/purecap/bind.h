/* Relocation: where the policy decides which capabilities each compartment starts with. */
#ifndef PURECAP_BIND_H
#define PURECAP_BIND_H

#include "rtld/purecap/object.h"

/* Relocates every object. This runs the resolvers of indirect functions. */
void bind_all(void);

#endif
