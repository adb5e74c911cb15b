/* The calls of purecap/calls.h. */
#ifndef PURECAP_SERVICES_H
#define PURECAP_SERVICES_H

#include "rtld/purecap/compartment.h"

/* Whether its code's capabilities get the permission to make system calls. */
bool services_are_open_to(const struct compartment *compartment);

/* Makes the call that has trapped. Its result replaces its first argument. */
void services_answer(void);

/* The `size` bytes at `pointer`, or NULL unless it allows all that `permissions` do with them. */
void *services_reach(const struct capability *pointer, uint64_t size, uint64_t permissions);

#endif
