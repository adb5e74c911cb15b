/*
 * The units that placement works on. Symbol resolution is a simple model of lld's, without
 * --wrap or --defsym. That can only cost an inference: ACLs are judged on lld's own result.
 */
#include <stdlib.h>
#include <string.h>

#include "policy/files/memory.h"
#include "tools/cloison-ld/link.h"

struct group {
    const struct input *input;
    const Elf32_Word *sections;
    size_t count;
    bool has_copies;
};

struct collector {
    struct link *link;
    struct name_map units;  /* By FILE:(SECTION). */
    struct name_map groups; /* By signature: the first, which lld keeps. */
    LIST(struct group *) kept_groups;
};

const char *unit_describe(const struct unit *unit)
{
    return policy_format("%s:(%s)", unit->input->file.name, unit->name);
}

static enum embed_range_kind kind_of(const struct elf_section *section)
{
    uint64_t flags = section->header.sh_flags;
    if (!NAME_MATCHES(section->name, ".text*", ".rodata*", ".data*", ".bss*") ||
        (flags & (SHF_TLS | SHF_LINK_ORDER)))
        return UNIT_FIXED;
    if (flags & SHF_EXECINSTR)
        return flags & SHF_WRITE ? UNIT_FIXED : EMBED_CODE;
    if (!(flags & SHF_WRITE))
        return EMBED_RODATA;
    if (NAME_MATCHES(section->name, ".data.rel.ro", ".data.rel.ro.*", ".bss.rel.ro*"))
        return EMBED_RELRO;
    return section->header.sh_type == SHT_NOBITS ? EMBED_BSS : EMBED_DATA;
}

static struct unit *add_section(struct collector *collector, const struct input *input,
                                const struct elf_section *section)
{
    uint64_t flags = section->header.sh_flags;
    struct unit first = {.input = input,
                         .name = section->name,
                         .kind = kind_of(section),
                         .is_code = flags & SHF_EXECINSTR,
                         .is_mergeable = true,
                         .is_comdat = true};
    void **slot = name_slot(&collector->units, unit_describe(&first));
    if (!*slot) {
        *slot = memcpy(allocate_zeroed(sizeof first), &first, sizeof first);
        list_add(&collector->link->units, *slot);
    }
    struct unit *unit = *slot;
    unit->size += section->header.sh_size;
    unit->section_count++;
    unit->live_sections++;
    unit->is_mergeable &= (flags & SHF_MERGE) != 0;
    unit->is_comdat &= (flags & SHF_GROUP) != 0;
    unit->has_twin |= unit->input != input;
    return unit;
}

static void read_group(struct collector *collector, const struct input *input,
                       const struct elf_section *section, bool *discarded)
{
    const struct elf_file *file = &input->file;
    const Elf_Data *data = elf_file_data(file, section);
    const Elf32_Word *words = data->d_buf;
    size_t count = data->d_size / sizeof *words;
    if (!count || !(*words & GRP_COMDAT) || section->header.sh_info >= file->symbols.count)
        return;
    const struct elf_symbol *signature = &file->symbols.items[section->header.sh_info];
    void **slot = name_slot(&collector->groups, signature->type == STT_SECTION
                                                    ? file->sections.items[signature->section].name
                                                    : signature->name);
    struct group *kept = *slot;
    if (!kept) {
        *slot = kept = allocate_zeroed(sizeof *kept);
        *kept = (struct group){.input = input, .sections = words + 1, .count = count - 1};
        list_add(&collector->kept_groups, kept);
        return;
    }
    kept->has_copies |= kept->input->owner != input->owner;
    for (size_t i = 1; i < count; i++)
        if (words[i] < file->sections.count)
            discarded[words[i]] = true;
}

static void add_sections(struct collector *collector, struct input *input)
{
    size_t count = input->file.sections.count;
    bool *discarded = allocate_zeroed(count * sizeof *discarded);
    input->units = allocate_zeroed(count * sizeof(struct unit *));
    list_each (section, &input->file.sections)
        if (section->header.sh_type == SHT_GROUP)
            read_group(collector, input, section, discarded);
    for (size_t i = 0; i < count; i++) {
        const struct elf_section *section = &input->file.sections.items[i];
        if ((section->header.sh_flags & SHF_ALLOC) && !discarded[i] &&
            !section_only_describes(section))
            input->units[i] = add_section(collector, input, section);
    }
    free(discarded);
}

static int strength(const struct elf_symbol *symbol)
{
    return symbol->binding == STB_WEAK ? 0 : symbol->is_common ? 1 : 2;
}

static bool overrides(const struct elf_symbol *symbol, const struct elf_symbol *earlier)
{
    if (symbol->is_common && earlier->is_common)
        return symbol->size > earlier->size;
    return strength(symbol) > strength(earlier);
}

static bool binds_by_name(const struct elf_symbol *symbol)
{
    return symbol->binding != STB_LOCAL && !symbol->is_old_version;
}

static void add_definitions(struct link *link, const struct input *input)
{
    list_each (symbol, &input->file.symbols) {
        if (!binds_by_name(symbol) || !(symbol->is_common || input->units[symbol->section]))
            continue;
        void **slot = name_slot(&link->definitions, symbol->name);
        struct definition *definition = *slot = *slot ?: allocate_zeroed(sizeof *definition);
        if (!definition->symbol || overrides(symbol, definition->symbol))
            *definition = (struct definition){input, symbol};
    }
}

static bool prevails(const struct link *link, const struct elf_symbol *symbol)
{
    const struct definition *definition = name_find(&link->definitions, symbol->name);
    return !binds_by_name(symbol) || (definition && definition->symbol == symbol);
}

/* lld makes a section called COMMON for each tentative definition. */
static void add_commons(struct collector *collector, struct input *input)
{
    list_each (symbol, &input->file.symbols) {
        struct elf_section section = {.name = "COMMON", .header.sh_size = symbol->size};
        if (!symbol->is_common || !prevails(collector->link, symbol))
            continue;
        input->commons = add_section(collector, input, &section);
        input->commons->kind = EMBED_BSS;
    }
}

struct unit *unit_defining(const struct link *link, const struct input *input,
                           const struct elf_symbol *symbol)
{
    struct unit *unit = symbol->is_common ? input->commons : input->units[symbol->section];
    return unit && unit->live_sections && prevails(link, symbol) ? unit : NULL;
}

static void remove_dead_units(struct collector *collector)
{
    struct link *link = collector->link;
    list_each (name, &link->dead_sections) {
        struct unit *unit = name_find(&collector->units, *name);
        if (unit && unit->live_sections)
            unit->live_sections--;
    }
    size_t kept = 0;
    list_each (unit, &link->units)
        if ((*unit)->live_sections)
            link->units.items[kept++] = *unit;
    link->units.count = kept;
}

static void mark_copies(const struct group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        uint32_t index = group->sections[i];
        struct unit *unit =
            index < group->input->file.sections.count ? group->input->units[index] : NULL;
        if (unit && unit->is_comdat)
            unit->has_copies |= group->has_copies;
    }
}

/* A program's visible symbols count as exported, so that -rdynamic moves nothing. */
static void mark_exports(struct link *link)
{
    struct name_map exported = {0};
    list_each (symbol, &link->plain.dynamic_symbols)
        if (symbol->is_defined)
            name_add(&exported, symbol->name);
    bool all_visible = elf_file_has_interpreter(&link->plain);
    list_each (input, &link->inputs) {
        list_each (symbol, &(*input)->file.symbols) {
            struct unit *unit = unit_defining(link, *input, symbol);
            if (unit && symbol->binding != STB_LOCAL && symbol->visibility != STV_HIDDEN)
                unit->is_exported |= all_visible || name_find(&exported, symbol->name);
        }
    }
}

void units_collect(struct link *link)
{
    struct collector collector = {.link = link};
    list_each (input, &link->inputs) {
        add_sections(&collector, *input);
        add_definitions(link, *input);
    }
    list_each (input, &link->inputs)
        add_commons(&collector, *input);
    list_each (group, &collector.kept_groups)
        mark_copies(*group);
    remove_dead_units(&collector);
    mark_exports(link);
}
