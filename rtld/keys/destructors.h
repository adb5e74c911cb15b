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

#endif
