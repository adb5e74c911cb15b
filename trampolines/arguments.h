/* How much of the caller's stack to copy for a callee that may take arguments there. */
#ifndef TRAMPOLINES_ARGUMENTS_H
#define TRAMPOLINES_ARGUMENTS_H

#include "rtld/core/context.h"

/* A multiple of the word size. */
size_t arguments_size(struct context *context, const struct registers *registers,
                      const struct gate_record *gate);

#endif
