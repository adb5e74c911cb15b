/* cloison_seal and cloison_unseal. A handle names a row of a table, and is no address. */
#ifndef LIBC_HOOKS_SEAL_H
#define LIBC_HOOKS_SEAL_H

#include "formats/debug.h"

struct debug_seals seals_describe(void);

#endif
