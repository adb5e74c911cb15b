/* A file's link-time relocations, whether they are stored as RELA or as LLVM's compact CREL. */
#ifndef CLOISON_LD_RELOCATIONS_H
#define CLOISON_LD_RELOCATIONS_H

#include "tools/cloison-ld/elf_file.h"

#define SECTION_TYPE_CREL 0x40000014

struct elf_relocations {
    const Elf64_Rela *items;
    size_t count;
    uint32_t section; /* The one that they apply to. */
};

/*
 * Those that a section holds, if they apply to one that is loaded. Any other way to store them is
 * refused, since the ACLs could not judge them.
 */
struct elf_relocations elf_file_relocations(const struct elf_file *file,
                                            const struct elf_section *section);

#endif
