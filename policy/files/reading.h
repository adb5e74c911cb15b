/* The state of one policy_read call, shared by the two formats' readers. Private to policy/. */
#ifndef POLICY_FILES_READING_H
#define POLICY_FILES_READING_H

#include "policy/files/builder.h"

#include <setjmp.h>

/* It owns all that a reader allocates, so that a mistake can simply jump out. */
struct reading {
    struct policy_builder builder;
    LIST(policy_text) text_files; /* The policy_text name of each `Version 1` source. */
    jmp_buf on_mistake;
    char *error;

    /* The current source. */
    uint32_t source_number; /* From 1. */
    policy_text file;
    byte_list bytes;
    char *text; /* In `bytes`, past any byte-order mark; NUL-terminated. */
    struct cJSON *json;
    LIST(struct policy_place) places; /* Of each JSON key and value, in order. */
    byte_list scratch;                /* A string under construction. */
    const char *counted_to;           /* reading_place has counted lines and columns this far. */
    struct policy_place counted_place;
};

/* The place of a byte of `text`. Calls that move forwards take linear time in all. */
struct policy_place reading_place(struct reading *reading, const char *at);

/* Ends the reading with a message. `cause` is malloc'd, and is freed. */
_Noreturn void reading_fail(struct reading *reading, struct policy_place place, char *cause);

/*
 * What is wrong if a name holds something that cannot be seen, else NULL. Such a name matches
 * nothing, and a rule that matches nothing restricts nobody.
 */
const char *reading_unseen_mistake(const char *name);

/* The malloc'd cause for when builder_claim finds the pattern `earlier`. */
char *reading_describe_repeat(const struct reading *reading, uint32_t earlier,
                              uint32_t compartment);

/*
 * Sets `json` and `places`. Each item's `valueint` becomes the index of its value in `places`; a
 * member's key is at the index before.
 */
void parse_json(struct reading *reading);

void read_json_policy(struct reading *reading);
void read_text_policy(struct reading *reading);

/* NULL for a well-formed glob (policy/glob.h); otherwise what is wrong. */
const char *reading_glob_mistake(const char *glob);

#endif
