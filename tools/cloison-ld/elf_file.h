/* An x86-64 ELF file's sections and symbols, read through libelf with their indexes checked. */
#ifndef CLOISON_LD_ELF_FILE_H
#define CLOISON_LD_ELF_FILE_H

#include <gelf.h>
#include <stdbool.h>

#include "formats/embed/reader.h"
#include "tools/lib/list.h"

struct elf_section {
    const char *name;
    GElf_Shdr header;
    Elf_Scn *handle;
};

struct elf_symbol {
    const char *name; /* Without a version. */
    uint64_t value, size;
    uint32_t section; /* 0 if it lies in none. */
    uint8_t type, binding, visibility;
    bool is_defined, is_common;
    bool is_old_version; /* NAME@VERSION, to which a plain NAME does not bind. */
};

typedef LIST(struct elf_symbol) symbol_list;

struct elf_file {
    const char *name; /* For messages. */
    Elf *elf;
    GElf_Ehdr header;
    LIST(struct elf_section) sections;
    symbol_list symbols, dynamic_symbols;
    const char *soname;
    bool is_pie;
    struct embed_view table; /* Only of a library among the inputs; empty unless it was split. */
};

/* A file of any kind; NULL, with errno set, if it cannot be opened. */
Elf *elf_open(const char *path);
void elf_file_read(struct elf_file *file, Elf *elf, const char *name);
bool elf_file_has_interpreter(const struct elf_file *file);
const Elf_Data *elf_file_data(const struct elf_file *file, const struct elf_section *section);

static inline bool symbol_is_function(const struct elf_symbol *symbol)
{
    return symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC;
}

/* Whether it names code or data: not a file, a section or an assembler's label. */
bool symbol_is_named(const struct elf_symbol *symbol);
/* The rarely run half of a function, which compilers name FUNCTION.cold and enter by a jump. */
bool symbol_is_cold_part(const struct elf_symbol *symbol);

/* Unwinding tables, which mention every function without using any. */
bool section_only_describes(const struct elf_section *section);

#endif
