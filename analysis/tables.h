/* Turns an object into the parts of its plan (plan.h). */
#ifndef ANALYSIS_TABLES_H
#define ANALYSIS_TABLES_H

#include "analysis/arch.h"

struct draft {
    struct plan plan; /* All but the key and the file offsets. */
    struct rewrite rewrite;
    LIST(char) tables;
    LIST(char) strings;
};

void draft_plan(struct draft *draft, const struct elf_object *object);

#endif
