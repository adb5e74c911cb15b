/*
 * Enforces `confined`, `private` and `shares` with protection keys.
 *
 *     a range      of pages belongs to a region (ranges.h)
 *     a region     is one owner's stacks, data or heap, and has an audience (regions.h)
 *     an audience  says what each compartment may do, and holds a key (keyring.h)
 *     a role       has rights to those keys (rtld/core/rights.h)
 */
#ifndef KEYS_KEYS_H
#define KEYS_KEYS_H

#include "rtld/core/rights.h"

/* Before anything else is allocated. Refuses if the policy needs keys and there are none. */
void keys_start(void);
/* Once the first thread can take signals. */
void keys_begin_guarding(void);

/* Whether the name of the function that a frame entered matches a glob. NULL ends the list. */
bool keys_entered_by(const struct trusted_frame *frame, const char *const *globs);
/* Whether a compartment, and not libc itself, has called dlopen, dlsym or dlclose and is in it. */
bool keys_is_in_dlopen(void);
/* The newest frame whose caller is not the C runtime, or NULL; and where it made its call. */
struct trusted_frame *keys_client_frame(void);
uintptr_t keys_call_site(struct trusted_frame *frame);
/* The same for a return address under that crossing. */
uintptr_t keys_site_under(const struct trusted_frame *entry, uintptr_t return_address);

/* Whether a call from there is that of a function of libc's, which runs in its caller. */
bool keys_is_libcs_own_call(uintptr_t site);

#endif
