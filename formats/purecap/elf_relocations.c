#include "base/numbers.h"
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
    else if (entry->flags == (CAP_RELOC_FUNCTION | CAP_RELOC_CODE))
        relocation->kind = RELOCATION_LABEL;
    else if (entry->flags == (CAP_RELOC_FUNCTION | CAP_RELOC_INDIRECT))
        relocation->kind = RELOCATION_RESOLVER;
    else if (entry->flags == CAP_RELOC_CONSTANT)
        relocation->kind = RELOCATION_CONSTANT;
    else if (entry->flags == 0)
        relocation->kind = RELOCATION_VARIABLE;
    else
        return "has unknown flags";
    return NULL;
}

static const char *read_fragment(const struct elf_walk *walk, struct relocation *relocation)
{
    const struct fragment *fragment =
        elf_in_load(walk->file, walk->load->segment, relocation->slot, sizeof *fragment, 8);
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
        return file->abi->types[i].refusal;
    }
    return "is of a type that is not supported";
}

static size_t slot_size(enum relocation_kind kind)
{
    return kind < RELOCATION_SYMBOL || kind == RELOCATION_THREAD_OFFSET ? sizeof(uint64_t)
           : kind == RELOCATION_THREAD_DESCRIPTOR                       ? 2 * CAPABILITY_BYTES
                                                                        : CAPABILITY_BYTES;
}

static const char *check_slot(struct elf_walk *walk, const struct relocation *relocation)
{
    size_t size = slot_size(relocation->kind);
    struct range slot = range_at(relocation->slot, size);
    if (relocation->kind == RELOCATION_NOTHING)
        return NULL;
    if (relocation->slot % least(size, CAPABILITY_BYTES) != 0)
        return "is not aligned";
    if (!walk->load || !range_holds(walk->load->range, slot))
        walk->load = elf_span_holding(&walk->file->loads, slot);
    if (!walk->load || !(walk->load->segment->p_flags & PF_W))
        return "is outside the writable segments";
    return NULL;
}

/* The first entry with that tag from `*index` on, which then moves past it; or NULL. */
static const Elf64_Dyn *next_tag(const struct elf_file *file, int64_t tag, size_t *index)
{
    while (*index < file->dynamic.count)
        if (file->dynamic.entries[(*index)++].d_tag == tag)
            return &file->dynamic.entries[*index - 1];
    return NULL;
}

/* False after the last table. */
static bool find_table(struct elf_walk *walk, uint64_t *address, uint64_t *size)
{
    const struct elf_file *file = walk->file;
    size_t table = walk->tables++;
    if (table < TABLE_FIRST_PLT) {
        bool is_rela = table == TABLE_DYNAMIC;
        *address = elf_value(file, is_rela ? DT_RELA : file->abi->cap_relocs);
        *size = elf_value(file, is_rela ? DT_RELASZ : file->abi->cap_relocs_size);
        return true;
    }
    const Elf64_Dyn *start = next_tag(file, DT_JMPREL, &walk->start_tag);
    const Elf64_Dyn *length = next_tag(file, DT_PLTRELSZ, &walk->size_tag);
    *address = start ? start->d_un.d_ptr : 0;
    *size = length ? length->d_un.d_val : UINT64_MAX;
    return start;
}

static bool is_in_rela(const struct elf_walk *walk)
{
    return walk->tables - 1 != TABLE_CAP_RELOCS;
}

static size_t entry_size(const struct elf_walk *walk)
{
    return is_in_rela(walk) ? sizeof(Elf64_Rela) : sizeof(struct cap_reloc);
}

bool elf_next_relocation(struct elf_walk *walk, struct relocation *relocation)
{
    *relocation = (struct relocation){0};
    for (uint64_t address, size; walk->next == walk->end;) {
        if (!find_table(walk, &address, &size))
            return false;
        if (size == 0)
            continue;
        const char *table = elf_at(walk->file, address, size, 8);
        if (!table || size % entry_size(walk) != 0) {
            relocation->slot = address;
            walk->error = "is in a damaged table";
            return false;
        }
        walk->next = table;
        walk->end = table + size;
    }
    const void *entry = walk->next;
    walk->next += entry_size(walk);
    walk->error = is_in_rela(walk) ? read_rela(walk->file, entry, relocation)
                                   : read_cap_reloc(entry, relocation);
    if (!walk->error)
        walk->error = check_slot(walk, relocation);
    if (!walk->error && is_in_rela(walk) && relocation->kind >= RELOCATION_CONSTANT)
        walk->error = read_fragment(walk, relocation);
    return !walk->error;
}
