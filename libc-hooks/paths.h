/* Holds the system calls of a confined compartment, or of one that has `paths`, to their files. */
#ifndef LIBC_HOOKS_PATHS_H
#define LIBC_HOOKS_PATHS_H

#include "machine.h"
#include "rtld/core/compartment.h"

/* Has `perform` make the call. */
long paths_perform(const struct compartment *subject, const struct registers *registers,
                   long (*perform)(const struct registers *));

/* Before a confined compartment's exec. Returns false, with a message, if it may not go on. */
bool paths_shut_out_child(void);

#endif
