#ifndef ANALYSIS_TRAITS_H
#define ANALYSIS_TRAITS_H

#include <stdint.h>

/* What protection keys must know of a libc function, as in struct gate_record. */
uint8_t traits_of(const char *name);

#endif
