/* Enforces ACLs and export lists on variables. A denial does not return, except under --audit. */
#ifndef CORE_IMPORTS_H
#define CORE_IMPORTS_H

#include "rtld/core/party.h"

void imports_check(const struct object *object);
/* For a name that the running compartment asks dlsym for. */
void imports_check_lookup(const struct call *call, const char *name);

/* The compartment that first exports a variable of this name, or NULL. */
struct compartment *imports_definer_of(const char *name);

#endif
