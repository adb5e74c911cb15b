#ifndef ANALYSIS_CALLBACKS_H
#define ANALYSIS_CALLBACKS_H

#include <stdint.h>

/* Which arguments of a libc function are functions that it will call, as in struct gate_record. */
uint8_t callbacks_of(const char *name);

#endif
