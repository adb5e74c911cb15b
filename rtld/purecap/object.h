/* The program and its libraries in memory, each in one or more parts. */
#ifndef PURECAP_OBJECT_H
#define PURECAP_OBJECT_H

#include "rtld/purecap/compartment.h"
#include "rtld/purecap/lookup.h"

#define MOST_ALIASES 32
#define LABEL_BYTES 256

/* What one object has in one compartment. Ranges are in the file's own addresses. */
struct part {
    struct object *object;
    struct compartment *compartment;
    struct range range; /* The first part has what the others leave. */
    struct range code;  /* The bounds of every capability to its code. */
    uint64_t code_permissions;
};

struct object {
    struct elf_file file;
    struct policy_object facts;
    const char *name;
    const struct policy_table *policy; /* That of its link, or NULL. */
    uint64_t base;
    struct range thread_block; /* In memory; zeros if it has no thread-local storage. */
    struct part *parts;
    size_t part_count;
    /* Of its dynamic symbols, and then all its symbols, that are functions or variables. */
    struct lookup by_address;
    struct definition *definitions; /* What each dynamic symbol binds to. */
    bool has_builtin_rules;         /* Whether the built-in policy says anything of its symbols. */
    bool is_initialized;
};

/* In the order of loading, which is that of their addresses. */
extern struct object *objects;
extern size_t object_count;

/* Maps the next of `objects`, and gives each part its compartment. */
void object_load(const void *bytes, size_t size, const char *path, const char *real_path);

/* The part that holds all of `range`, or NULL. */
const struct part *object_part(const struct object *object, struct range range);

/* By an address in memory, or NULL. */
const struct part *part_at(uint64_t address);

/* An unsealed capability to run the code at `address` in memory. */
void part_derive_code(struct capability *to, const struct part *part, uint64_t address);

#endif
