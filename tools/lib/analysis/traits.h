/* What the table of functions (policy/functions.txt) means for a gate. */
#ifndef TOOLS_LIB_ANALYSIS_TRAITS_H
#define TOOLS_LIB_ANALYSIS_TRAITS_H

#include <stdint.h>

/* `listed` is the union of function_traits over the function's names. */
uint8_t gate_traits_of(unsigned listed);
uint8_t gate_callbacks_of(unsigned listed);

#endif
