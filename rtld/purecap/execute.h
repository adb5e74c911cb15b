/* Runs the program's code, and answers its traps. */
#ifndef PURECAP_EXECUTE_H
#define PURECAP_EXECUTE_H

#include "rtld/purecap/object.h"

/*
 * The address of the function that `pointer` lets `holder` call: it is a trampoline, or a pointer
 * to the holder's own code. Otherwise 0.
 */
uint64_t execute_function_of(const struct capability *pointer, const struct compartment *holder);

/*
 * Calls a trampoline before the program starts, or to start it, with `count` of `values` as its
 * arguments. The result replaces the first.
 */
void execute_call(const struct capability *function, const struct compartment *principal,
                  struct capability *values, size_t count);

/* The same, once the program has asked to exit. */
void execute_last_call(const struct capability *function, const struct compartment *principal);

#endif
