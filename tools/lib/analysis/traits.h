/* What the table of functions (policy/functions.txt) means for a gate. */
#ifndef TOOLS_LIB_ANALYSIS_TRAITS_H
#define TOOLS_LIB_ANALYSIS_TRAITS_H

#include "policy/files/functions.h"
#include "tools/lib/analysis/survey.h"

/* `listed` is the union of function_traits over the function's names. */
uint8_t gate_traits_of(unsigned listed);
uint8_t gate_callbacks_of(unsigned listed);
/* A gate's `checked`, for the letters of function_destinations. */
uint8_t gate_checks_of(const char *destinations);

/* Whether it is a library of the C or C++ runtime, which runs in its callers. */
bool gates_are_open(const struct elf_object *object);

bool gate_is_listed_as(const struct gate *gate, unsigned trait);
/* Those of TAG_GRANT_BITS that let a checked caller through an open gate. */
uint32_t gate_granted_by(const struct gate *gate);

#endif
