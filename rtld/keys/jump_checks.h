/* Stops a jump that would give code the rights of another compartment. */
#ifndef KEYS_JUMP_CHECKS_H
#define KEYS_JUMP_CHECKS_H

#include "rtld/core/compartment.h"
#include "rtld/core/context.h"

/* Once the running role is the one that the jump has led to. */
void keys_check_destination(uintptr_t pc);
/* For a jump that no hook saw, between these holders of rights. */
void keys_check_unseen_jump(const struct compartment *from, const struct compartment *to);
/* For each crossing that an exception passes. Returns its frame, if the unwinder is not shared. */
const struct trusted_frame *keys_pass_crossing(void);

#endif
