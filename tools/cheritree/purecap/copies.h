/* Searches the machine's memory for the secrets, and says what holds each copy. */
#ifndef CHERITREE_PURECAP_COPIES_H
#define CHERITREE_PURECAP_COPIES_H

#include "tools/cheritree/purecap/guest.h"
#include "tools/cheritree/snapshot.h"

void guest_find_copies(struct snapshot *snapshot, const struct guest *guest);

#endif
