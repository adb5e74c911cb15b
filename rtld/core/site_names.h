/* Spells a call site as `sites` may: FUNCTION+0xOFFSET, FUNCTION, and OBJECT+0xADDRESS. */
#ifndef CORE_SITE_NAMES_H
#define CORE_SITE_NAMES_H

#include "policy/shares.h"

#define SITE_NAME_BYTES 256

struct site_names {
    char text[POLICY_SITE_SPELLINGS][SITE_NAME_BYTES];
};
void site_spell(uintptr_t site, struct site_names *names);
/* The most readable of those that name it alone; empty if it lies in no object. */
const char *site_name(const struct site_names *names);
/* A function or a variable, as `frames` and `variables` may. Empty if it lies in no object. */
void site_spell_start(uintptr_t address, char name[SITE_NAME_BYTES]);

#endif
