/*
 * A caged compartment is taken to run code of an attacker's choice. So it cannot write common
 * memory, which would let it mislead others, and the runtime believes nothing that it could forge:
 * not its return address, nor whose instruction it is running. The C runtime and other libraries
 * run in it with no crossing. It gains rights only at a gate that its ACL grants.
 */
#ifndef KEYS_CAGED_H
#define KEYS_CAGED_H

#include "rtld/core/object.h"
#include "rtld/keys/exemptions.h"

/* Before the object is relocated. */
void caged_take_object(const struct object *object);

/* The cage that has this role or this stack, or NULL. In a crossing, the two may differ. */
const struct compartment *caged_around(uintptr_t address, uint32_t role);

/* Outside the runtime, while all objects are relocated. */
void caged_prepare_runtimes(void);

/* For the plan's stub of a store. Returns false unless a cage is writing its thread's errno. */
bool caged_set_errno(uintptr_t address, int value);
/* For a store to errno that the analysis has not found. */
enum exemption caged_exemption_for(const struct access *access);

#endif
