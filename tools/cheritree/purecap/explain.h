#ifndef CHERITREE_PURECAP_EXPLAIN_H
#define CHERITREE_PURECAP_EXPLAIN_H

#include "tools/cheritree/snapshot.h"

/* Words for places and paths. The snapshot's state is a struct guest. */
extern const struct source purecap_source;

#endif
