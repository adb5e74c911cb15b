/* Crossings that pass through the loader, so that it can report them or know who made them. */
#ifndef PURECAP_WATCH_H
#define PURECAP_WATCH_H

#include "rtld/purecap/compartment.h"

/* Once every compartment exists, and before any trampoline does. */
void watch_start(void);
bool watch_is_on(const struct compartment *callee);
void watch_crossing(const struct compartment *caller, const struct compartment *callee,
                    uint64_t function);

#endif
