#include "formats/purecap/elf_file.h"
#include "formats/purecap/layout.h"

/* CHERI lld gives each compartment a PLT, so there may be many tables from TABLE_FIRST_PLT on. */
enum table {
    TABLE_CAP_RELOCS,
    TABLE_DYNAMIC,
    TABLE_FIRST_PLT,
};

static const char *read_cap_reloc(const struct cap_reloc *entry, struct relocation *relocation)
{
    relocation->slot = entry->location;
    relocation->bounds = range_at(entry->base, entry->length);
    relocation->addend = entry->offset;
    if (entry->base == 0) /* A weak symbol that the link did not find. */
        relocation->kind = RELOCATION_SYMBOL;
    else if (entry->flags == CAP_RELOC_FUNCTION)
        relocation->kind = RELOCATION_FUNCTION;
    else if (entry->flags == CAP_RELOC_CONSTANT)
        relocation->kind = RELOCATION_CONSTANT;
    else if (entry->flags == 0)
        relocation->kind = RELOCATION_VARIABLE;
    else
        return "has unknown flags";
    return NULL;
}

static const char *read_fragment(const struct elf_file *file, struct relocation *relocation)
{
    const struct fragment *fragment = elf_at(file, relocation->slot, sizeof *fragment, 8);
    if (!fragment)
        return "has no fragment in the file";
    relocation->bounds = range_at(fragment->address, fragment->length);
    if (relocation->kind != RELOCATION_FRAGMENT)
        return NULL;
    if (fragment->access == FRAGMENT_CONSTANT)
        relocation->kind = RELOCATION_CONSTANT;
    else if (fragment->access == FRAGMENT_VARIABLE)
        relocation->kind = RELOCATION_VARIABLE;
    else if (fragment->access == FRAGMENT_CODE)
        relocation->kind = RELOCATION_CODE;
    else
        return "has unknown permissions";
    return NULL;
}

static const char *read_rela(const struct elf_file *file, const Elf64_Rela *entry,
                             struct relocation *relocation)
{
    relocation->slot = entry->r_offset;
    relocation->type = ELF64_R_TYPE(entry->r_info);
    relocation->addend = entry->r_addend;
    if (ELF64_R_SYM(entry->r_info) >= file->symbols.count)
        return "names a symbol that the file lacks";
    relocation->symbol = ELF64_R_SYM(entry->r_info);
    for (size_t i = 0; i < file->abi->type_count; i++) {
        if (file->abi->types[i].type != relocation->type)
            continue;
        relocation->kind = file->abi->types[i].kind;
        return relocation->kind >= RELOCATION_CONSTANT ? read_fragment(file, relocation) : NULL;
    }
    return "is of a type that is not supported";
}

static const char *check_slot(const struct elf_file *file, const struct relocation *relocation)
{
    size_t size = relocation->kind < RELOCATION_SYMBOL ? sizeof(uint64_t) : CAPABILITY_BYTES;
    if (relocation->kind == RELOCATION_NOTHING)
        return NULL;
    if (relocation->slot % size != 0)
        return "is not aligned";
    if (!elf_has_segment(file, range_at(relocation->slot, size), PF_W))
        return "is outside the writable segments";
    return NULL;
}

/* False after the last table. */
static bool find_table(const struct elf_walk *walk, uint64_t *address, uint64_t *size)
{
    const struct elf_file *file = walk->file;
    if (walk->table < TABLE_FIRST_PLT) {
        bool is_rela = walk->table == TABLE_DYNAMIC;
        *address = elf_value(file, is_rela ? DT_RELA : file->abi->cap_relocs);
        *size = elf_value(file, is_rela ? DT_RELASZ : file->abi->cap_relocs_size);
        return true;
    }
    const Elf64_Dyn *start = elf_tag(file, DT_JMPREL, walk->table - TABLE_FIRST_PLT);
    const Elf64_Dyn *length = elf_tag(file, DT_PLTRELSZ, walk->table - TABLE_FIRST_PLT);
    *address = start ? start->d_un.d_ptr : 0;
    *size = length ? length->d_un.d_val : UINT64_MAX;
    return start;
}

bool elf_next_relocation(struct elf_walk *walk, struct relocation *relocation)
{
    const struct elf_file *file = walk->file;
    *relocation = (struct relocation){0};
    for (uint64_t address, size; find_table(walk, &address, &size);
         walk->table++, walk->index = 0) {
        bool is_rela = walk->table != TABLE_CAP_RELOCS;
        size_t entry_size = is_rela ? sizeof(Elf64_Rela) : sizeof(struct cap_reloc);
        if (walk->index * entry_size == size)
            continue;
        const char *table = elf_at(file, address, size, 8);
        if (!table || size % entry_size != 0) {
            relocation->slot = address;
            walk->error = "is in a damaged table";
            return false;
        }
        const void *entry = table + walk->index++ * entry_size;
        walk->error =
            is_rela ? read_rela(file, entry, relocation) : read_cap_reloc(entry, relocation);
        if (!walk->error)
            walk->error = check_slot(file, relocation);
        return !walk->error;
    }
    return false;
}
