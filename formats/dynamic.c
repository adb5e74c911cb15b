#include "formats/dynamic.h"

struct gnu_hash {
    uint32_t bucket_count, first_symbol, filter_words, filter_shift;
};

struct dynamic_section dynamic_section_in(const Elf64_Dyn *entries, size_t size)
{
    size_t count = 0;
    while (entries && count < size / sizeof *entries && entries[count].d_tag != DT_NULL)
        count++;
    return (struct dynamic_section){entries, count};
}

const Elf64_Dyn *dynamic_entry(const struct dynamic_section *section, int64_t tag, size_t skip)
{
    for (size_t i = 0; i < section->count; i++)
        if (section->entries[i].d_tag == tag && skip-- == 0)
            return &section->entries[i];
    return NULL;
}

uint64_t dynamic_value(const struct dynamic_section *section, int64_t tag)
{
    const Elf64_Dyn *entry = dynamic_entry(section, tag, 0);
    return entry ? entry->d_un.d_val : 0;
}

static const void *at(const struct dynamic_reader *reader, uint64_t address, uint64_t size)
{
    return reader->bytes_at(reader->file, address, size);
}

/* The last chain ends at the last symbol. */
static size_t count_by_gnu_hash(const struct dynamic_reader *reader, uint64_t address)
{
    const struct gnu_hash *header = at(reader, address, sizeof *header);
    if (!header)
        return 0;
    address += sizeof *header + header->filter_words * sizeof(uint64_t);
    const uint32_t *buckets = at(reader, address, header->bucket_count * sizeof *buckets);
    if (!buckets)
        return 0;
    size_t last = 0;
    for (uint32_t i = 0; i < header->bucket_count; i++)
        last = buckets[i] > last ? buckets[i] : last;
    if (last < header->first_symbol)
        return header->first_symbol;
    address += (header->bucket_count + last - header->first_symbol) * sizeof *buckets;
    for (const uint32_t *link; (link = at(reader, address, sizeof *link)); address += 4, last++)
        if (*link & 1)
            return last + 1;
    return 0;
}

size_t dynamic_symbol_count(const struct dynamic_reader *reader, int64_t hash_tag)
{
    const Elf64_Dyn *table = dynamic_entry(reader->section, hash_tag, 0);
    if (!table)
        return 0;
    if (hash_tag == DT_GNU_HASH)
        return count_by_gnu_hash(reader, table->d_un.d_ptr);
    const uint32_t *counts = at(reader, table->d_un.d_ptr, 2 * sizeof *counts);
    return counts ? counts[1] : 0;
}

static uint64_t follow(uint64_t address, uint32_t distance)
{
    return distance ? address + distance : 0;
}

static bool next_defined(const struct dynamic_reader *reader, struct version_walk *walk,
                         struct symbol_version *version)
{
    const Elf64_Verdef *entry = walk->entry ? at(reader, walk->entry, sizeof *entry) : NULL;
    const Elf64_Verdaux *name =
        entry ? at(reader, walk->entry + entry->vd_aux, sizeof *name) : NULL;
    if (!name)
        return false;
    *version =
        (struct symbol_version){entry->vd_ndx, name->vda_name, entry->vd_flags & VER_FLG_BASE};
    walk->entry = follow(walk->entry, entry->vd_next);
    return true;
}

/* Each needed library has a list of versions. */
static bool next_needed(const struct dynamic_reader *reader, struct version_walk *walk,
                        struct symbol_version *version)
{
    if (!walk->need) {
        const Elf64_Verneed *library =
            walk->entry ? at(reader, walk->entry, sizeof *library) : NULL;
        if (!library)
            return false;
        walk->need = walk->entry + library->vn_aux;
        walk->entry = follow(walk->entry, library->vn_next);
    }
    const Elf64_Vernaux *need = at(reader, walk->need, sizeof *need);
    if (!need)
        return false;
    *version = (struct symbol_version){need->vna_other, need->vna_name, false};
    walk->need = follow(walk->need, need->vna_next);
    return true;
}

bool dynamic_next_version(const struct dynamic_reader *reader, struct version_walk *walk,
                          struct symbol_version *version)
{
    if (!walk->has_started)
        walk->entry = dynamic_value(reader->section, walk->tag);
    walk->has_started = true;
    return walk->tag == DT_VERDEF ? next_defined(reader, walk, version)
                                  : next_needed(reader, walk, version);
}
