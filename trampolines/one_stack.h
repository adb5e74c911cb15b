/*
 * AddressSanitizer unwinds only within the thread's own stack, and perf within a copy of the one
 * that it has sampled. For them, crossings stay on the thread's stack, and give the callee a frame
 * pointer that leads to the caller without the Trusted Stack. Protection keys rule this out.
 */
#ifndef TRAMPOLINES_ONE_STACK_H
#define TRAMPOLINES_ONE_STACK_H

#include "rtld/core/context.h"
#include "rtld/core/party.h"

extern bool one_stack_is_on;

void one_stack_take_object(const struct object *object);

/* While it is on: whether a call from this context leaves its callee on the caller's stack. */
bool one_stack_keeps_callee(struct context *context);
/* While it is on: whether a call is the sanitizer's, which blames its return address. */
bool one_stack_spares_crossing(const struct call *call, const struct compartment *callee);

#endif
