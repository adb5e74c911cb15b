/*
 * Reads an ELF file's dynamic section, and the hash and version tables that it points at. The tools
 * and the pure-capability loader share it, so it uses no library. Nothing in the file is trusted.
 */
#ifndef FORMATS_DYNAMIC_H
#define FORMATS_DYNAMIC_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In an Elf64_Versym: the symbol is NAME@VERSION, to which a plain NAME does not bind. */
#define VERSION_HIDDEN 0x8000

struct dynamic_section {
    const Elf64_Dyn *entries;
    size_t count; /* Up to DT_NULL. */
};

/* The section in `size` bytes at `entries`, which may be NULL. */
struct dynamic_section dynamic_section_in(const Elf64_Dyn *entries, size_t size);
/* The entry with that tag after `skip` others with it, or NULL. */
const Elf64_Dyn *dynamic_entry(const struct dynamic_section *section, int64_t tag, size_t skip);
/* The value of the first entry with that tag; 0 if there is none. */
uint64_t dynamic_value(const struct dynamic_section *section, int64_t tag);

/* How to follow the addresses in a dynamic section. */
struct dynamic_reader {
    const struct dynamic_section *section;
    const void *file;
    /* The 32-bit aligned bytes of `file` that are loaded at `address`; NULL unless all are. */
    const void *(*bytes_at)(const void *file, uint64_t address, uint64_t size);
};

/* The length of the symbol table, by DT_HASH or DT_GNU_HASH; 0 if that is missing or damaged. */
size_t dynamic_symbol_count(const struct dynamic_reader *reader, int64_t hash_tag);

struct symbol_version {
    uint16_t number; /* As an Elf64_Versym has it. */
    uint32_t name;   /* An offset in the string table. */
    bool is_base;    /* It names the file itself. */
};

/* Start it zeroed but for `tag`, which is DT_VERDEF or DT_VERNEED. */
struct version_walk {
    int64_t tag;
    bool has_started;
    uint64_t entry, need; /* The addresses of the next records, or 0. */
};

/* False after the last version, and at damage. */
bool dynamic_next_version(const struct dynamic_reader *reader, struct version_walk *walk,
                          struct symbol_version *version);

#endif
