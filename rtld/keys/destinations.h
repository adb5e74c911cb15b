/*
 * A function with state may write the C runtime's pointers to code. So where policy/functions.txt
 * says that it writes through an argument, a confined caller must not aim that at them.
 */
#ifndef KEYS_DESTINATIONS_H
#define KEYS_DESTINATIONS_H

#include "policy/checked_calls.h"
#include "rtld/core/party.h"

/* NULL if the plan says nothing of the function's arguments. */
const struct plan_checked_call *checks_for(const struct call *call);
/* How many an argument's buffer holds, given the arguments after it; 0 if that is not known. */
size_t checked_bytes(enum checked_argument check, const uintptr_t *next);
/* How many words of its arguments a format may write through. */
size_t format_reach(const char *format, enum checked_argument kind);

/* For a confined role's call, which passes that many bytes on the stack. */
void destinations_check(const struct call *call, size_t stack_bytes);

/*
 * For the trampolines: by the low bits of their numbers, pages that need no check as a destination.
 * They are in a compartment's slabs or data, which never become the C runtime's.
 */
extern uint64_t keys_plain_pages[PLAIN_PAGE_ROWS];

#endif
