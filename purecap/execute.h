/* Runs the program's code, and answers its traps. */
#ifndef PURECAP_EXECUTE_H
#define PURECAP_EXECUTE_H

#include "purecap/object.h"

/*
 * The address of the function that `pointer` lets `holder` call: it is a trampoline, or a pointer
 * to the holder's own code. Otherwise 0.
 */
uint64_t execute_function_of(const struct capability *pointer, const struct compartment *holder);

/*
 * Calls a trampoline before the program starts, or to start it. `value` is its argument, and then
 * its result.
 */
void execute_call(const struct capability *function, const struct compartment *principal,
                  struct capability *value);

/* The same, once the program has asked to exit. */
void execute_last_call(const struct capability *function, const struct compartment *principal);

#endif
