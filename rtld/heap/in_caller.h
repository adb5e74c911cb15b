/*
 * The allocator's common cases under protection keys, on the caller's stack and with its rights.
 * They write only blocks, open records (rtld/blocks/open_records.h) and hints (hints.h), so to jump
 * into them gains nothing. Whatever is unusual or wrong they leave untouched, for guarded.h.
 */
#ifndef HEAP_IN_CALLER_H
#define HEAP_IN_CALLER_H

#include "heap_machine.h"

/* Each takes two arguments, and the stack and frame pointers that its caller had at the call. */
attempt_function in_caller_malloc, in_caller_calloc, in_caller_realloc, in_caller_free;

#endif
