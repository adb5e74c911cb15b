/*
 * A jmp_buf or a ucontext_t lies in ordinary memory, and says where code goes on and with what
 * registers. So the runtime signs each one that it sees being made, and checks it at the jump.
 */
#ifndef KEYS_CONTINUATIONS_H
#define KEYS_CONTINUATIONS_H

#include "machine.h"
#include "rtld/core/compartment.h"

/* A copy of one, which no other thread can change between the check and the jump. */
struct continuation {
    struct registers registers;
    uint32_t signature;
    uint64_t activation; /* Tells one call of a jmp_buf's function from another; or 0. */
    uintptr_t source;
};

static inline struct continuation continuation_in(const struct jump_buffer *buffer, int value)
{
    struct continuation read = {.signature = buffer->signature, .source = (uintptr_t)buffer};
    jump_buffer_read(buffer, &read.registers);
    read.registers.result = (unsigned)(value ? value : 1);
    return read;
}

void continuations_start(void);

/* On behalf of the running role. It covers the saved and argument registers, the stack and pc. */
uint32_t continuation_sign(const struct registers *registers, uint64_t activation);
bool continuation_is_by(const struct continuation *target, const struct compartment *maker);

/* A confined compartment that could have written it, other than an uncaged `owner`; or NULL. */
const struct compartment *continuation_forger(const struct continuation *target,
                                              const struct compartment *owner);
/* Once the running role is the one that the jump has led to. */
void continuation_check(const struct continuation *target, const struct compartment *jumper);

#endif
