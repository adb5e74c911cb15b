/* How an audit lets a denied access pass, and still sees the next one that needs another grant. */
#ifndef KEYS_WATCHING_H
#define KEYS_WATCHING_H

#include "rtld/keys/exemptions.h"

/* The newest function that must be lent for an address on a stack to be; 0 if there is none. */
uintptr_t watching_lender_of(const struct access *access);

/* Grants what it can. If that is not enough, returns how to let the one access pass. */
enum exemption watching_let_pass(const struct access *access);

#endif
