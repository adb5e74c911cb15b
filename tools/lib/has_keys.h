/* Whether this process can have protection keys. */
#ifndef LIB_HAS_KEYS_H
#define LIB_HAS_KEYS_H

#include "base/sys.h"

static inline bool sys_has_protection_keys(void)
{
    long key = sys(pkey_alloc, 0, 0);
    return key > 0 && sys(pkey_free, key) == 0;
}

#endif
