/* Compartments. They are made under a lock and never freed, so anyone may read them. */
#ifndef CORE_COMPARTMENT_H
#define CORE_COMPARTMENT_H

#include "policy/membership.h"

/* Indexes in a Stack Lookup Table. Each compartment with a stack of its own has a later one. */
enum {
    STACK_FOREIGN, /* Any that no context knows. */
    STACK_SIGNAL,  /* The one that a signal was delivered on, where that is not a compartment's. */
    STACK_NATIVE,  /* The thread's own: the C runtime's, and that of `native_stack` compartments. */
};
#define STACK_WORDS 4
#define MOST_STACKS (65536 / STACK_WORDS)
#define MOST_COMPARTMENTS (MOST_STACKS - STACK_NATIVE)

#define TAG_OF_NOBODY 0

/* Who runs and on which stack, in one word so that it changes at once. */
union compartment_word {
    uint64_t all;
    struct {
        uint16_t stack_offset; /* In words. */
        uint16_t id;
        uint32_t tag; /* What gates compare. */
    };
};

struct compartment {
    union compartment_word word;
    const char *name;
    const char *local_name; /* As in struct policy_name. */
    struct object *object;  /* NULL for a group, and once the object is unloaded. */
    bool is_group;
    bool is_restricted;  /* An ACL's subject matches it. */
    bool is_never_quick; /* Calls from its stack must not take the quick path. */
    bool is_judged; /* Its calls need a verdict: it is restricted, or a policy has `trusted` rules,
                       or keys are on. */
    bool has_syscall_rule, has_paths; /* The subject of such a rule matches it. */
    bool is_filtered;                 /* Either: the filter must see its system calls. */
    bool is_learned; /* `cloison learn` is to restrict and filter it, whatever the policy says. */
    bool has_exports;
    bool has_embedded_policy;
    bool executable_stack;
    bool is_confined, is_caged, is_private;
    uint8_t reach; /* If it is caged: the bits of enum reach (rtld/keys/regions.h). */
    bool serves;   /* Under protection keys, it runs on its caller's stack and with its rights. */
    bool borrows_rights; /* Its exported functions run with the rights of a confined caller. */
    bool is_language_runtime, is_unlisted;
    bool has_boundary;    /* It never runs in its caller. */
    bool lets_calls_fail; /* A system call that it is denied returns EPERM. */
    bool is_crowded_out;  /* Under `cloison learn`: it has waited for a key in vain. */
    uint16_t stats_number;
    uint32_t stack_region;
    /* By number: calls through the C library that its `syscalls` rules were found to allow. */
    uint64_t allowed_syscalls[8];
    /* If set, this is no more than a stack for that one's lent frames (rtld/keys/lending.h). */
    const struct compartment *lender;
};

extern struct compartment compartments[MOST_COMPARTMENTS];

void compartments_start(void);
size_t compartment_count(void);
/* Where tools read that, since a lent stack changes it with no announcement. */
const size_t *compartment_counter(void);

static inline struct compartment *compartment_of(union compartment_word word)
{
    return &compartments[word.id];
}

static inline struct compartment *libc_compartment(void)
{
    return &compartments[0];
}

static inline struct policy_name compartment_name(const struct compartment *compartment)
{
    return (struct policy_name){compartment->name, compartment->local_name};
}

static inline size_t word_stack_index(union compartment_word word)
{
    return word.stack_offset / STACK_WORDS;
}

static inline union compartment_word word_on_stack(union compartment_word word, size_t index)
{
    word.stack_offset = (uint16_t)(index * STACK_WORDS);
    return word;
}

static inline struct compartment *compartment_of_stack(size_t index)
{
    return &compartments[index - STACK_NATIVE];
}

static inline const struct compartment *owner_of_stack(size_t index)
{
    return compartment_of_stack(index)->lender ?: compartment_of_stack(index);
}

/* Needs the keys' lock. The stack gets the next index. */
void compartment_add_lent_stack(const struct compartment *owner, uint32_t region);

static inline size_t compartment_stack_count(void)
{
    return STACK_NATIVE + compartment_count();
}

/* By either of its names; or NULL. */
const struct compartment *compartment_named(const char *name);
/* Finds or makes the compartment of one part of an object. `tag` is the one in the part's gates. */
struct compartment *compartment_for(const struct policy_membership *member, uint32_t tag);
/* Notes which of its calls are to be checked, once keys have said whether it is confined. */
void compartment_apply(struct compartment *compartment, const struct object *object,
                       const struct policy_membership *member, bool is_new);

/* Whether any compartment is restricted or has an export list. */
bool compartments_have_rules(void);

/* Whether any crossing may take the quick path, which checks and counts nothing. */
bool compartments_allow_quick_path(void);

#endif
