/* The output of the placed run: who owns each address, and what refers to what. */
#ifndef CLOISON_LD_IMAGE_H
#define CLOISON_LD_IMAGE_H

#include "tools/cloison-ld/link.h"

struct range {
    uint64_t start, padding, end;
    uint32_t section;
    const struct compartment *owner;
    enum embed_range_kind kind;
};

typedef LIST(struct target) target_list;

/* A function or variable, under all the names that its address has. */
struct thing {
    uint64_t address, size;
    uint32_t section;
    name_list names;
    const struct compartment *owner;
    bool is_function, is_cold_part;
    bool is_copy;   /* Of a library's variable. */
    unsigned flags; /* enum embed_function_flag */
    /* What a shared thing refers to. That is charged to each compartment that reaches it. */
    target_list targets;
    const struct compartment *last_visitor;
};

struct target {
    const char *name;                /* Empty if it has none. */
    const struct compartment *owner; /* NULL for an import. */
    struct thing *thing;             /* NULL for an import, and where no symbol covers it. */
    bool is_function;
    const char *user; /* The function or variable that refers to it. */
};

struct reference {
    const struct compartment *from;
    struct target to;
};

/* A library's definition. */
struct import {
    const struct elf_file *library;
    const struct elf_symbol *symbol;
};

struct image {
    const struct link *link;
    struct elf_file file;
    LIST(struct range) ranges; /* Sorted, as are the things. */
    LIST(struct thing) things;
    struct name_map imports;           /* struct import */
    LIST(struct reference) references; /* Between compartments, each once. */
};

/* image.c. Reads SCRATCH_PLACED_IMAGE, and checks that lld did as the script said. */
void image_read(struct image *image, const struct link *link);
const struct range *image_range_at(const struct image *image, uint64_t address);
const struct compartment *image_owner(const struct image *image, uint64_t address);
/* The thing that holds an address, or NULL. A label without a size reaches to the next thing. */
struct thing *image_thing_at(const struct image *image, uint32_t section, uint64_t address);

/* references.c. Lists the references and flags the functions that need a gate. */
void references_collect(struct image *image);

/* acls.c. Fails the link if the policy denies a reference. */
void acls_enforce(const struct image *image);

#endif
