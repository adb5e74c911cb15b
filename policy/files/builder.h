/* Collects what the readers find, and lays it out as a table. Private to policy/. */
#ifndef POLICY_FILES_BUILDER_H
#define POLICY_FILES_BUILDER_H

#include "policy/files/memory.h"
#include "policy/table.h"

struct policy_builder {
    LIST(struct policy_compartment) compartments;
    LIST(struct policy_rule) rules;
    LIST(struct policy_pattern) patterns;
    LIST(struct policy_build) builds;
    byte_list strings;
    struct policy_place unlisted;
    LIST(uint32_t) declared_by;
    struct name_slot *slots; /* A hash map, so that finding a repeat takes constant time. */
    size_t slot_count, slots_used;
};

policy_text builder_add_text(struct policy_builder *builder, const char *text);
const char *builder_string(const struct policy_builder *builder, policy_text text);

/* These pointers last until the next addition. */
struct policy_compartment *builder_compartment(const struct policy_builder *builder,
                                               uint32_t index);
struct policy_rule *builder_rule(const struct policy_builder *builder, uint32_t index);
struct policy_pattern *builder_pattern(const struct policy_builder *builder, uint32_t index);

/* A word, at first 0, in which a reader notes the source that last declared a compartment. */
uint32_t *builder_declared_by(const struct policy_builder *builder, uint32_t compartment);

/* POLICY_NONE if there is none. */
uint32_t builder_find_compartment(const struct policy_builder *builder, const char *name);

/* Equal names give the same compartment. */
uint32_t builder_declare(struct policy_builder *builder, const char *name,
                         struct policy_place place);

/* Gives a compartment a pattern. Returns the same pattern of another one, else POLICY_NONE. */
uint32_t builder_claim(struct policy_builder *builder, uint32_t compartment, enum policy_list list,
                       const char *glob, struct policy_place place);

uint32_t builder_add_rule(struct policy_builder *builder, enum policy_rule_kind kind,
                          struct policy_place place);

/* Gives a rule a pattern. Its subject must come first. */
void builder_extend_rule(struct policy_builder *builder, uint32_t index, enum policy_list list,
                         const char *glob, struct policy_place place);

/*
 * Returns false if this source has recorded the object already. If another has, with a different
 * id, the two are true of no build, and the id becomes "0".
 */
bool builder_add_build(struct policy_builder *builder, const char *object, const char *id,
                       struct policy_place place);

/* Whether the table would be too large for its 32-bit offsets after one more source. */
bool builder_is_full(const struct policy_builder *builder);

struct policy_table *builder_finish(const struct policy_builder *builder);
void builder_free(struct policy_builder *builder);

#endif
