/* --trace: a line for each crossing, written at once so that a crash loses none. */
#ifndef CORE_TRACE_H
#define CORE_TRACE_H

#include "rtld/core/context.h"
#include "rtld/core/party.h"

extern bool trace_is_on;

void trace_start(void);
void trace_call(const struct context *context, const struct call *call,
                const struct compartment *callee);

#endif
