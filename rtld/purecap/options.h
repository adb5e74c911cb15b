/* What `cloison run` asked for. */
#ifndef PURECAP_OPTIONS_H
#define PURECAP_OPTIONS_H

#include "policy/decide.h"

struct options {
    struct policy_set policies;
    bool audits;
    bool watches; /* The host wants to hear of each crossing. */
};

extern struct options options;

#endif
