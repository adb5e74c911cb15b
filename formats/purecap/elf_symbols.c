#include "formats/purecap/elf_file.h"

#define VERSION_HIDDEN 0x8000

struct gnu_hash {
    uint32_t bucket_count, first_symbol, filter_words, filter_shift;
};

/* The last chain ends at the last symbol. Returns 0 for a damaged table. */
static size_t count_by_gnu_hash(const struct elf_file *file, uint64_t address)
{
    const struct gnu_hash *header = elf_at(file, address, sizeof *header, 4);
    if (!header)
        return 0;
    address += sizeof *header + header->filter_words * sizeof(uint64_t);
    const uint32_t *buckets = elf_at(file, address, header->bucket_count * sizeof *buckets, 4);
    if (!buckets)
        return 0;
    size_t last = 0;
    for (uint32_t i = 0; i < header->bucket_count; i++)
        last = buckets[i] > last ? buckets[i] : last;
    if (last < header->first_symbol)
        return header->first_symbol;
    address += (header->bucket_count + last - header->first_symbol) * sizeof *buckets;
    for (const uint32_t *link; (link = elf_at(file, address, sizeof *link, 4));
         address += 4, last++)
        if (*link & 1)
            return last + 1;
    return 0;
}

static size_t count_symbols(const struct elf_file *file)
{
    if (!elf_tag(file, DT_HASH, 0))
        return elf_tag(file, DT_GNU_HASH, 0) ? count_by_gnu_hash(file, elf_value(file, DT_GNU_HASH))
                                             : 0;
    const uint32_t *counts = elf_at(file, elf_value(file, DT_HASH), 2 * sizeof *counts, 4);
    return counts ? counts[1] : 0;
}

static bool has_sound_names(const struct elf_symbols *symbols)
{
    for (size_t i = 0; symbols->items && i < symbols->count; i++)
        if (symbols->items[i].st_name >= symbols->strings.size)
            return false;
    return symbols->items;
}

static bool read_all_symbols(struct elf_file *file)
{
    size_t count = file->header->e_shnum;
    const Elf64_Shdr *sections =
        elf_at_offset(file, file->header->e_shoff, count * sizeof *sections, 8);
    for (size_t i = 0; sections && i < count; i++) {
        const Elf64_Shdr *table = &sections[i];
        if (table->sh_type != SHT_SYMTAB)
            continue;
        if (table->sh_link >= count)
            return false;
        const Elf64_Shdr *names = &sections[table->sh_link];
        struct elf_symbols *all = &file->all_symbols;
        all->items = elf_at_offset(file, table->sh_offset, table->sh_size, 8);
        all->count = table->sh_size / sizeof *all->items;
        return elf_make_strings(&all->strings,
                                elf_at_offset(file, names->sh_offset, names->sh_size, 1),
                                names->sh_size) &&
               has_sound_names(all);
    }
    return sections || count == 0;
}

const char *elf_read_symbols(struct elf_file *file)
{
    struct elf_symbols *symbols = &file->symbols;
    symbols->count = count_symbols(file);
    if (symbols->count == 0)
        return "its symbol hash table is missing or damaged";
    symbols->items =
        elf_at(file, elf_value(file, DT_SYMTAB), symbols->count * sizeof(Elf64_Sym), 8);
    if (!has_sound_names(symbols))
        return "its dynamic symbols are damaged";
    if (elf_tag(file, DT_VERSYM, 0)) {
        file->versions =
            elf_at(file, elf_value(file, DT_VERSYM), symbols->count * sizeof(Elf64_Versym), 2);
        for (size_t i = 0; i < symbols->count; i++)
            if (!file->versions || ((file->versions[i] & ~VERSION_HIDDEN) > VER_NDX_GLOBAL &&
                                    !elf_symbol_version(file, i)))
                return "its symbol versions are damaged";
    }
    return read_all_symbols(file) ? NULL : "its sections are damaged";
}

static const char *version_text(const struct elf_file *file, uint32_t offset)
{
    return offset < file->symbols.strings.size ? file->symbols.strings.bytes + offset : NULL;
}

static const char *defined_version(const struct elf_file *file, unsigned number)
{
    uint64_t address = elf_value(file, DT_VERDEF);
    for (const Elf64_Verdef *entry; address && (entry = elf_at(file, address, sizeof *entry, 4));
         address = entry->vd_next ? address + entry->vd_next : 0) {
        const Elf64_Verdaux *name = elf_at(file, address + entry->vd_aux, sizeof *name, 4);
        if (name && entry->vd_ndx == number)
            return version_text(file, name->vda_name);
    }
    return NULL;
}

static const char *needed_version(const struct elf_file *file, unsigned number)
{
    uint64_t address = elf_value(file, DT_VERNEED);
    for (const Elf64_Verneed *entry; address && (entry = elf_at(file, address, sizeof *entry, 4));
         address = entry->vn_next ? address + entry->vn_next : 0) {
        uint64_t at = address + entry->vn_aux;
        for (const Elf64_Vernaux *need; at && (need = elf_at(file, at, sizeof *need, 4));
             at = need->vna_next ? at + need->vna_next : 0)
            if (need->vna_other == number)
                return version_text(file, need->vna_name);
    }
    return NULL;
}

const char *elf_symbol_version(const struct elf_file *file, size_t index)
{
    unsigned number = file->versions ? file->versions[index] & ~VERSION_HIDDEN : 0;
    if (number <= VER_NDX_GLOBAL)
        return NULL;
    return file->symbols.items[index].st_shndx == SHN_UNDEF ? needed_version(file, number)
                                                            : defined_version(file, number);
}

bool elf_is_old_version(const struct elf_file *file, size_t index)
{
    return file->versions && (file->versions[index] & VERSION_HIDDEN);
}
