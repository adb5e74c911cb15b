/*
 * A mocking library writes over a function's first bytes, and to call the original it runs a copy
 * of them, which is the jump to the gate. The gate's body would come back into the patch. So once
 * the function has been patched, its calls run a longer copy of its start (struct plan_start).
 */
#ifndef TRAMPOLINES_PATCHES_H
#define TRAMPOLINES_PATCHES_H

#include "rtld/core/party.h"

/* The program has made these bytes writable. The gates of functions there go the general path. */
void patches_expect(uintptr_t address, size_t size);

/* Sends the call to the longer copy, if the function's entry is no longer what the plan made it. */
void patches_go_around(const struct call *call);

#endif
