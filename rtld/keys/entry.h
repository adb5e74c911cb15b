/* What protection keys add to a call that crosses. */
#ifndef KEYS_ENTRY_H
#define KEYS_ENTRY_H

#include "rtld/core/party.h"

struct keyed_entry {
    union compartment_word callee; /* With the stack that it is to run on. */
    uint32_t role;
    bool shares_signal_stack; /* The role may write the signal stack that the caller is on. */
    bool needs_frame_check;   /* The callee could change what its callers have saved. */
};

/* `registrant` is the role that registered the callee as a destructor, or 0. */
struct keyed_entry keys_enter(const struct call *call, uint32_t registrant);

/* Whether a function would run with that role of its caller's, and not with its own. */
bool keys_would_lend(uintptr_t body, uint32_t role);

#endif
