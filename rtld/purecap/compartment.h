/* Compartments, their stacks, and the Stack Lookup Table. */
#ifndef PURECAP_COMPARTMENT_H
#define PURECAP_COMPARTMENT_H

#include "policy/membership.h"
#include "rtld/purecap/capability.h"

#define MOST_COMPARTMENTS 1024
#define STACK_BYTES (256 << 10)
#define PROGRAM_STACK_BYTES (8 << 20) /* As on Linux. */

struct compartment {
    struct policy_name name;
    bool is_group;
    bool is_filtered;          /* The subject of a `syscalls` rule matches it. */
    bool has_trusted_function; /* By a user's policy, or a link's. */
    uint64_t stack;            /* Its lowest address; 0 until the compartment is first entered. */
    uint64_t stack_bytes;
};

extern struct compartment compartments[MOST_COMPARTMENTS];

/* What a crossing gives the compartment that it enters. */
struct lookup_entry {
    struct capability stack; /* Where its next call starts its stack. */
    struct capability thread_pointer;
};

AT_OFFSET(struct lookup_entry, thread_pointer, ENTRY_THREAD_POINTER);
_Static_assert(sizeof(struct lookup_entry) == ENTRY_BYTES, "ENTRY_BYTES");

extern struct lookup_entry stack_lookup_table[MOST_COMPARTMENTS];

/* The loader has no code that a program can call. It is the caller of constructors and handlers. */
#define LOADER_COMPARTMENT (&compartments[0])
#define LIBC_COMPARTMENT (&compartments[1])

void compartments_start(void);
size_t compartment_count(void);

/* Members of a group share one; anything else gets its own. `what` is for messages. */
struct compartment *compartment_for(const struct policy_object *object, struct policy_name part,
                                    const char *what);

static inline size_t compartment_index(const struct compartment *compartment)
{
    return (size_t)(compartment - compartments);
}

static inline struct capability *compartment_entry(const struct compartment *compartment)
{
    return &stack_lookup_table[compartment_index(compartment)].stack;
}

static inline struct compartment *compartment_of_entry(const struct capability *reference)
{
    return &compartments[(const struct lookup_entry *)reference->address - stack_lookup_table];
}

/* A capability to its entry in the table. */
void compartment_refer(struct capability *to, const struct compartment *compartment);

/* Sets its entry to the top of its stack, which is made if it has none. */
void compartment_reset_stack(struct compartment *compartment);

/* The one whose whole stack `sp` is a capability to, or NULL. */
struct compartment *compartment_of_stack(const struct capability *sp);

#endif
