/* The two sides of a call or an import, as the rules of a policy see them. */
#ifndef CORE_PARTY_H
#define CORE_PARTY_H

#include "rtld/core/object.h"

#define MOST_ALIASES 32

/* A call that has reached a gate. */
struct call {
    struct registers *registers; /* A hook may change them, the pc included. */
    uintptr_t body;              /* The function itself, past its gate. */
    struct object *object;       /* The one that defines it. */
    const struct compartment *caller;
};

/* A compartment as the rules see it, from one of its objects. */
struct party {
    const struct object *object; /* NULL if it is a group and we cannot tell. */
    const struct compartment *compartment;
    struct policy_name name;
};

struct party party_of_part(const struct object *object, uint32_t part);
/* `pc` is where it is running, or is to return to. */
struct party party_of_compartment(const struct compartment *caller, uintptr_t pc);
struct party party_of_call(const struct call *call);

/* For a target's class_name. `address` is an offset in the object. NULL if the plan has none. */
const char *party_planned_class(const struct object *object, uint32_t address);

/* What all the policies together say. `definer` is the target's object. */
struct policy_decision party_decide(struct party subject, const struct policy_target *target,
                                    const struct object *definer);

#endif
