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

/*
 * For code that other threads may be running: a copy to change, which then takes its place in one
 * step. It is readable and executable, and has `more_protection`. Both refuse if they fail.
 */
uint8_t *code_copy(uintptr_t start, size_t size);
void code_replace(uintptr_t start, uint8_t *copy, size_t size, int more_protection);

#endif
