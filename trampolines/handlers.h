/*
 * An unwinder that searches beyond a confined compartment takes a signal for each word that it
 * reads there. What it finds depends only on the exception's type and on the calls that are under
 * way, so a search that has succeeded need not be made again.
 */
#ifndef TRAMPOLINES_HANDLERS_H
#define TRAMPOLINES_HANDLERS_H

#include "rtld/core/context.h"

/* A function at `handler_sp`, which is `crossing`'s caller or an older one, takes this type. */
void handlers_note(struct trusted_frame *crossing, uintptr_t type, uintptr_t handler_sp);
bool handlers_are_known(struct trusted_frame *crossing, uintptr_t type);

#endif
