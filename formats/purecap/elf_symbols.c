#include "formats/purecap/elf_file.h"

static const void *words_at(const void *file, uint64_t address, uint64_t size)
{
    return elf_at(file, address, size, 4);
}

static struct dynamic_reader reader_of(const struct elf_file *file)
{
    return (struct dynamic_reader){&file->dynamic, file, words_at};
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
    struct dynamic_reader reader = reader_of(file);
    symbols->count =
        dynamic_symbol_count(&reader, elf_tag(file, DT_HASH, 0) ? DT_HASH : DT_GNU_HASH);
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

const char *elf_symbol_version(const struct elf_file *file, size_t index)
{
    unsigned number = file->versions ? file->versions[index] & ~VERSION_HIDDEN : 0;
    if (number <= VER_NDX_GLOBAL)
        return NULL;
    const struct elf_strings *strings = &file->symbols.strings;
    struct dynamic_reader reader = reader_of(file);
    bool is_needed = file->symbols.items[index].st_shndx == SHN_UNDEF;
    struct version_walk walk = {.tag = is_needed ? DT_VERNEED : DT_VERDEF};
    for (struct symbol_version version; dynamic_next_version(&reader, &walk, &version);)
        if (version.number == number)
            return version.name < strings->size ? strings->bytes + version.name : NULL;
    return NULL;
}

bool elf_is_old_version(const struct elf_file *file, size_t index)
{
    return file->versions && (file->versions[index] & VERSION_HIDDEN);
}
