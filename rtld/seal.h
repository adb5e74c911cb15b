/* cloison_seal and cloison_unseal. A handle names a row of a table, and is no address. */
#ifndef RTLD_SEAL_H
#define RTLD_SEAL_H

#include "formats/debug.h"
#include "rtld/core/compartment.h"

uintptr_t seal(const struct compartment *sealer, uintptr_t pointer);
uintptr_t unseal(const struct compartment *opener, uintptr_t handle);
struct debug_seals seals_describe(void);

#endif
