/* What the table of functions (policy/functions.txt) means for a gate. */
#ifndef TOOLS_LIB_ANALYSIS_TRAITS_H
#define TOOLS_LIB_ANALYSIS_TRAITS_H

#include "tools/lib/analysis/object.h"

/* `listed` is the union of function_traits over the function's names. */
uint8_t gate_traits_of(unsigned listed);
uint8_t gate_callbacks_of(unsigned listed);

/* Whether it is a library of the C or C++ runtime, which runs in its callers. */
bool gates_are_open(const struct elf_object *object);

#endif
