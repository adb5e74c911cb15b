/*
 * Audiences, and the keys that they take turns to hold. The pages of one that has no key are parked
 * under a key that lets in fewer compartments, so using them faults and brings it back.
 */
#ifndef KEYS_KEYRING_H
#define KEYS_KEYRING_H

#include "rtld/keys/keys.h"

/* Regions that give each compartment the same rights share one audience. */
struct audience {
    struct audience *next;
    uint32_t region_count;
    uint32_t only_for; /* If not 0, the one region that it may have. */
    int key;           /* 0 while it is parked. */
    bool is_private;
    uint8_t levels[MOST_COMPARTMENTS]; /* enum level, by id. */
};

/* The key of the C runtime's data. */
extern int runtime_key;

/* Takes every key that the process may have. Returns false if they are too few. */
bool keyring_start(void);

/* The rest needs the keys' lock. */
void keyring_add_compartment(const struct compartment *compartment);
size_t audience_size(void);
/*
 * A scratch audience to fill in. audience_join returns the one equal to it, with one more region.
 */
struct audience *audience_draft(const struct audience *model, bool is_private);
struct audience *audience_join(struct audience *draft);

static inline enum level audience_level(const struct audience *audience, uint32_t role)
{
    return role == ROLE_OF_RUNTIME ? LEVEL_WRITE : audience->levels[role_holder_id(role)];
}

/* The key that its pages carry now. */
int audience_key(const struct audience *audience);
bool keyring_lacks_key(const struct audience *audience, uint32_t role);
/* Gives it a key if one is spare. */
void keyring_offer(struct audience *audience);
/* The same, or if no running role can use the one that it takes. */
void keyring_find_room(struct audience *audience);
/* Sees to it that the role can use it. This may let go of the lock while it waits for a key. */
void keyring_admit(struct audience *audience, uint32_t role);
/* Takes the keys' lock, and holds up no key meanwhile. The thread must then load its rights. */
uint64_t keyring_lock_as_idle(void);
/* Changes whenever a key does. */
extern uint64_t keyring_turns;

#endif
