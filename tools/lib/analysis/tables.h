/* Turns an object into the parts of its plan (plan.h). */
#ifndef ANALYSIS_TABLES_H
#define ANALYSIS_TABLES_H

#include "tools/lib/analysis/arch.h"

struct draft {
    struct plan plan; /* All but the key and the file offsets. */
    struct survey survey;
    struct rewrite rewrite;
    byte_list tables;
    byte_list strings;
};

void draft_plan(struct draft *draft, const struct elf_object *object, enum plan_variant variant,
                bool narrows_shares);
/* Before its object is freed. A draft of zeros may be freed too. */
void draft_free(struct draft *draft);

/* Returns its offset in the strings. */
uint32_t add_string(struct draft *draft, const char *text);
void add_rows(struct draft *draft, enum plan_table table, const void *rows, size_t count,
              size_t row_size);

#define add_table(draft, table, list)                                                              \
    add_rows(draft, table, (list)->items, (list)->count, sizeof *(list)->items)

#endif
