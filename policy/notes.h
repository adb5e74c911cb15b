/* What the sites of some lessons (lessons.h) say of a loaded object. */
#ifndef POLICY_NOTES_H
#define POLICY_NOTES_H

#include "policy/lessons.h"

/* The site of DENIED_ALL_MEMORY, for a library that the program did not start with. */
#define LOADED_LATER "later"

enum loaded_as {
    LOADED_RUNTIME = 'r',   /* The C or C++ runtime. */
    LOADED_DEPUTY = 'd',    /* Unconfined, and with its own rights whoever calls it. */
    LOADED_BORROWING = 'b', /* Unconfined, but with the rights of a confined caller. */
    LOADED_LIMITED = 'l',   /* Confined, or being learned. */
};

#endif
