/* Response files (@FILE), with the quoting of the GNU tools. */
#ifndef TOOLS_RESPONSE_H
#define TOOLS_RESPONSE_H

#include "tools/lib/input.h"

/* The arguments, with each @FILE replaced by what it holds. Both lists end with NULL. */
const char **response_expand(char **arguments, input_failure *fail);

#endif
