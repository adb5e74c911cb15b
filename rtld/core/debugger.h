/* The runtime's side of formats/debugger.h. */
#ifndef CORE_DEBUGGER_H
#define CORE_DEBUGGER_H

#include <stdbool.h>

#include "formats/debugger.h"

/* Returns whether a debugger wants the signal again. */
bool debugger_tell(enum debugger_event event, uintptr_t pc, uintptr_t value);

#endif
