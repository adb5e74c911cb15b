/* Adds to a table what the classes and "unlisted" stand for. Private to policy/. */
#ifndef POLICY_FILES_CLASSES_H
#define POLICY_FILES_CLASSES_H

#include "policy/files/builder.h"

bool classes_include(const char *name);

/* builder_extend_rule, with the system calls of a class, and the name of a "syscall_NUMBER". */
void classes_extend_rule(struct policy_builder *builder, uint32_t rule, enum policy_list list,
                         const char *glob, struct policy_place place);

/* The rules that give unlisted libraries the harmless classes. */
void classes_confine_unlisted(struct policy_builder *builder, struct policy_place place);

#endif
