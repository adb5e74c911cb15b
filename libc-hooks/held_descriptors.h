/* Descriptors that the runtime relies on briefly, and that no checked compartment can replace. */
#ifndef LIBC_HOOKS_HELD_DESCRIPTORS_H
#define LIBC_HOOKS_HELD_DESCRIPTORS_H

#include "machine.h"

/* Takes `fd` over. Returns the number that it has now, or a negated errno. */
int held_descriptor_take(int fd);
void held_descriptor_release(int fd);

/* A thread that is cancelled in a call leaves its descriptors behind. */
void held_descriptors_forget_thread(void);

/* Makes a call that closes or replaces the descriptors in a range, and spares the held ones. */
long held_descriptors_spare(const struct registers *registers, unsigned first, unsigned last);

#endif
