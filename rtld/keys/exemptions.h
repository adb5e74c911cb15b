/* The accesses that keys stop and that every policy allows all the same. */
#ifndef KEYS_EXEMPTIONS_H
#define KEYS_EXEMPTIONS_H

#include "rtld/keys/keys.h"

struct access {
    uintptr_t address, pc; /* The pc is 0 if the kernel makes it. */
    enum level level;
    uint32_t role, region;
};

enum exemption {
    NOT_EXEMPT,
    EXEMPT_OUTRIGHT,
    EXEMPT_UNTIL_CROSSING,
    /* The rest depend on what the instruction turns out to write. */
    EXEMPT_FOR_PLAIN_DATA,
    EXEMPT_FOR_BOOKKEEPING, /* Plain data, and no pointer into an object may change. */
};

enum exemption exemption_for(const struct access *access);
/* For an address that has frames_key. */
enum exemption exemption_for_frame(const struct access *access);
bool exemption_allows(enum exemption exemption, const uintptr_t *word, uintptr_t before);

#endif
