/*
 * A static or thread-local object may be destroyed by a function of the C runtime, as a std::string
 * is, or by a template. That must then work for the compartment that made it, and not for whoever
 * is exiting.
 */
#ifndef KEYS_DESTRUCTORS_H
#define KEYS_DESTRUCTORS_H

#include "machine.h"

/* For a call of __cxa_atexit or its like. It may swap the function for the caller's own copy. */
void destructors_note(struct registers *registers);

/* For a call by the C library: the role that this destructor is to run in, once; or 0. */
uint32_t destructors_take(uintptr_t body, uintptr_t argument);

/*
 * What to hand the C library in place of a function that it will call later: for `free`, an
 * entrance of the runtime's that stands for the running role. Otherwise the function itself.
 */
uintptr_t destructors_bind_free(uintptr_t function);
/* The role to free with, for a call by the entrance that ends at an address. */
uint32_t destructors_role_at(uintptr_t end);

#endif
