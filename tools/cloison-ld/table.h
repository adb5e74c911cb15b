/* The table of formats/embed/format.h, made from the placed run for the final one. */
#ifndef CLOISON_LD_TABLE_H
#define CLOISON_LD_TABLE_H

#include "tools/cloison-ld/image.h"

#define TABLE_TAIL_SECTION EMBED_NOTE_SECTION ".tail"

/*
 * An address in the table, as a section and an offset. Adding the table to the output moves later
 * sections, but nothing within a section.
 */
struct table_address {
    size_t at; /* In the table. */
    const struct elf_section *section;
    uint64_t offset;
};

struct table {
    byte_list bytes;
    size_t head_size; /* The script spells out this much, which holds every address. */
    LIST(struct table_address) addresses;
};

void table_build(struct table *table, const struct image *image);
/* What is wrong with the table in the final output, or NULL. */
const char *table_verify(const struct table *table, const char *path);

/* table_object.c. Writes SCRATCH_TABLE, an object that holds what follows the head. */
void table_write_tail(const struct table *table);

#endif
