/* The linker script that lays out compartments as CHERI lld does. */
#ifndef CLOISON_CC_SCRIPT_H
#define CLOISON_CC_SCRIPT_H

#include "tools/cloison-cc/command.h"

struct part {
    const char *name;
    word_list files; /* As a script spells them. */
};

/* The first is the default compartment, which has no name. */
typedef LIST(struct part) part_list;

/* Returns its path. `policy` is the text to embed, or NULL. */
const char *script_write(const part_list *parts, const char *policy);

#endif
