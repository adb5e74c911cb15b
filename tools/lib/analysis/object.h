/*
 * An ELF object as the loader sees it: by its program headers and dynamic section, so that one
 * without section headers reads the same. Addresses are offsets from its lowest page.
 */
#ifndef ANALYSIS_OBJECT_H
#define ANALYSIS_OBJECT_H

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>

#include "formats/dynamic.h"
#include "formats/embed/reader.h"
#include "tools/lib/list.h"

#define NO_ADDRESS UINT32_MAX

struct symbol {
    uint32_t address; /* NO_ADDRESS if it has none. */
    uint32_t size;
    uint8_t type;
    bool defined, dynamic, weak;
    bool copied;            /* Defined here only as the target of a copy relocation. */
    bool is_from_c_runtime; /* An import, with a version of glibc, libstdc++ or libgcc_s. */
    bool has_usual_convention, never_returns; /* These two are known only of such imports. */
    bool is_old_version;                      /* Only a lookup that names its version finds it. */
    const char *name;
};

/* A C++ template or inline function. An operator new or delete is weak so as to be replaced. */
bool symbol_has_copies(const struct symbol *symbol);

enum relocation_kind {
    RELOCATION_OTHER,
    RELOCATION_POINTER, /* Stores `target`, or the address of `symbol`. */
    RELOCATION_RESOLVER,
    RELOCATION_COPY,
    RELOCATION_STATIC_TLS,
};

struct relocation {
    uint32_t address;
    uint32_t target; /* NO_ADDRESS unless it lies in this object. */
    enum relocation_kind kind;
    bool is_announced; /* It fills a slot of the PLT, which the loader tells auditors of. */
    const struct symbol *symbol;
};

struct extent {
    uint32_t start, end;
};

#define KNOWN_CALLEES 2048

/* The slot that a direct call of `address` goes through, or NULL. */
struct known_callee {
    uint32_t address; /* Plus one, so that 0 is for none. */
    const struct relocation *slot;
};

struct elf_object {
    const char *path;
    Elf *elf;
    const uint8_t *file;
    size_t file_size;
    const Elf64_Ehdr *header;
    const Elf64_Phdr *segments;
    size_t segment_count;
    uint64_t base, size;
    struct {
        uint32_t start, size;
        const uint8_t *bytes;
    } text; /* From the first code to the end of its segment, where most look-ups fall. */

    struct dynamic_section dynamic;
    const char *strings; /* The dynamic section's. */
    size_t strings_size;
    const char *soname;          /* Empty if it has none. */
    const char *rpath, *runpath; /* May be NULL. */
    LIST(const char *) needed;
    const Elf64_Sym *symbol_table;       /* The dynamic one, in the file. */
    LIST(struct symbol) dynamic_symbols; /* In the order of the symbol table. */
    LIST(struct symbol) named;           /* Those of both tables that have an address, sorted. */
    LIST(struct relocation) relocations; /* Sorted. */
    LIST(uint32_t) initializers;         /* What the loader calls: constructors and destructors. */
    LIST(struct extent) code;            /* Sorted. */
    LIST(struct extent) linkage_tables;  /* The PLTs, where section headers name them. */
    LIST(struct extent) offset_tables;   /* The GOTs, likewise. */
    LIST(struct extent) data_pages; /* Whole pages of .rodata and .data, by sorted file offsets. */
    struct known_callee *callees;   /* A cache, by the address. */
    struct embed_view embedded;
    Elf *debug_file; /* If not NULL, from which the symbols in `named` come that are not dynamic. */
};

void object_read(struct elf_object *object, int fd, const char *path);
void object_free(struct elf_object *object);
_Noreturn void object_reject(const struct elf_object *object, const char *cause);

const Elf64_Phdr *object_segment(const struct elf_object *object, uint32_t type);
/* NO_ADDRESS if the link-time address lies outside the object. */
uint32_t object_address(const struct elf_object *object, uint64_t link_address);
const uint8_t *object_search_bytes(const struct elf_object *object, uint32_t address,
                                   size_t *available);
/* Exactly `size` bytes at a link-time address. Rejects the file if they are not all there. */
const void *object_table(const struct elf_object *object, uint64_t link_address, uint64_t size);
const struct relocation *object_relocation_at(const struct elf_object *object, uint32_t address);
const struct extent *object_code_at(const struct elf_object *object, uint32_t address);

/* Whether the address lies in a PLT. */
static inline bool object_is_linkage(const struct elf_object *object, uint32_t address)
{
    const struct extent *table = list_at_or_before(&object->linkage_tables, address);
    return table && address < table->end;
}

/* Fills in the symbols, relocations, initializers and names from the dynamic section. */
void object_read_dynamic(struct elf_object *object);
/* Both reject the file if what is asked for lies outside it. */
const char *object_dynamic_string(const struct elf_object *object, uint64_t offset);
struct dynamic_reader object_dynamic_reader(const struct elf_object *object);

/* The file's bytes for an address, and how many follow in that segment; NULL if it has none. */
static inline const uint8_t *object_bytes(const struct elf_object *object, uint32_t address,
                                          size_t *available)
{
    uint32_t within = address - object->text.start;
    if (within >= object->text.size)
        return object_search_bytes(object, address, available);
    *available = object->text.size - within;
    return object->text.bytes + within;
}

bool object_has_writable_code(const struct elf_object *object);

static inline bool object_is_position_dependent(const struct elf_object *object)
{
    return object->header->e_type == ET_EXEC;
}

static inline bool object_binds_now(const struct elf_object *object)
{
    return (dynamic_value(&object->dynamic, DT_FLAGS) & DF_BIND_NOW) ||
           (dynamic_value(&object->dynamic, DT_FLAGS_1) & DF_1_NOW);
}

/* Where a program starts; NO_ADDRESS for a library. */
static inline uint32_t object_entry(const struct elf_object *object)
{
    return object_segment(object, PT_INTERP) ? object_address(object, object->header->e_entry)
                                             : NO_ADDRESS;
}

#endif
