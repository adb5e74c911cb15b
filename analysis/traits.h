#ifndef ANALYSIS_TRAITS_H
#define ANALYSIS_TRAITS_H

#include <stdint.h>

/* How a libc function is kept from writing the C runtime's pointers for its caller (gate.h). */
uint8_t traits_of(const char *name);

#endif
