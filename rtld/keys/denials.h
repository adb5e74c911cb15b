/* Describes a forbidden access. Under --audit and `cloison learn`, these return. */
#ifndef KEYS_DENIALS_H
#define KEYS_DENIALS_H

#include "rtld/keys/exemptions.h"

/* For another compartment's memory. */
void deny_share(const struct access *access);
/* For what no rule can grant. */
void deny_outright(uintptr_t address, uintptr_t pc, enum level level);

#define MOST_LENDERS 32
/* The functions that must be lent for an address on a stack to be, from the newest. */
size_t denial_find_lenders(const struct access *access, uintptr_t lenders[MOST_LENDERS]);

#endif
