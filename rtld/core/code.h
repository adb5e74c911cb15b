/* The one way in which the runtime turns bytes that it has written into code. */
#ifndef CORE_CODE_H
#define CORE_CODE_H

#include "base/sys.h"

/*
 * Gives writable pages their `protection`. Under MemoryDenyWriteExecute= no page may become
 * executable, so a copy that was mapped that way from the start takes their place. On failure,
 * shortage_cause says why.
 */
bool code_finish(uintptr_t start, size_t size, int protection);

#endif
