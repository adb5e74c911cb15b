#include "policy/files/classes.h"

#include <stdio.h>
#include <string.h>

#include "base/syscalls.h"
#include "policy/files/functions.h"

bool classes_include(const char *name)
{
    const char *const *each = policy_class_names;
    while (*each && strcmp(*each, name) != 0)
        each++;
    return *each;
}

void classes_extend_rule(struct policy_builder *builder, uint32_t rule, enum policy_list list,
                         const char *glob, struct policy_place place)
{
    builder_extend_rule(builder, rule, list, glob, place);
    bool is_numbered = strncmp(glob, "syscall_", strlen("syscall_")) == 0;
    if (list != POLICY_SYSCALL_NAMES || (*glob != '@' && !is_numbered))
        return;
    for (size_t number = 0; number < known_syscall_count; number++) {
        const struct known_syscall *call = known_syscall(number);
        char numbered[SYSCALL_NAME_BYTES];
        if (is_numbered)
            snprintf(numbered, sizeof numbered, "syscall_%zu", number);
        if (call && strcmp(glob, is_numbered ? numbered : call->class_name) == 0) {
            builder_extend_rule(builder, rule, list, call->name, place);
            builder_pattern(builder, builder->patterns.count - 1)->is_derived = true;
        }
    }
}

static void grant_harmless(struct policy_builder *builder, enum policy_rule_kind kind,
                           enum policy_list list)
{
    uint32_t rule = builder_add_rule(builder, kind, builder->unlisted);
    size_t first = builder->patterns.count;
    builder_rule(builder, rule)->flags = POLICY_FOR_UNLISTED;
    builder_rule(builder, rule)->permissions = POLICY_ANY_ACCESS;
    builder_extend_rule(builder, rule, POLICY_SUBJECTS, POLICY_UNLISTED, builder->unlisted);
    for (size_t i = 0; i < HARMLESS_CLASS_COUNT; i++)
        classes_extend_rule(builder, rule, list, policy_class_names[i], builder->unlisted);
    while (first < builder->patterns.count)
        builder_pattern(builder, first++)->is_derived = true;
}

void classes_confine_unlisted(struct policy_builder *builder, struct policy_place place)
{
    if (builder->unlisted.line)
        return;
    builder->unlisted = place;
    grant_harmless(builder, POLICY_ACL, POLICY_TARGET_SYMBOLS);
    grant_harmless(builder, POLICY_SYSCALL, POLICY_SYSCALL_NAMES);
}
