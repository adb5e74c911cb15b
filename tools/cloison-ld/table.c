#include "tools/cloison-ld/table.h"

#include <stdlib.h>
#include <string.h>

#include "formats/embed/reader.h"
#include "policy/files/memory.h"
#include "policy/files/reader.h"

struct builder {
    struct table *table;
    const struct image *image;
    byte_list strings;
    struct name_map offsets; /* Of the strings, plus one. */
};

static uint32_t add_string(struct builder *builder, const char *text)
{
    void **slot = name_slot(&builder->offsets, text);
    if (!*slot) {
        *slot = (void *)(builder->strings.count + 1);
        bytes_add(&builder->strings, text, strlen(text) + 1);
    }
    return (uint32_t)((uintptr_t)*slot - 1);
}

static struct embed_span start_span(struct table *table)
{
    while (table->bytes.count % sizeof(uint64_t) != 0)
        list_add(&table->bytes, 0);
    return (struct embed_span){.offset = (uint32_t)table->bytes.count};
}

static void add_row(struct table *table, struct embed_span *span, const void *row, size_t size)
{
    bytes_add(&table->bytes, row, size);
    span->count++;
}

/* Says that the next row starts with an address. */
static void note_address(struct builder *builder, uint32_t index, uint64_t address)
{
    const struct elf_section *section = &builder->image->file.sections.items[index];
    list_add(&builder->table->addresses,
             {builder->table->bytes.count, section, address - section->header.sh_addr});
}

static struct embed_span add_compartments(struct builder *builder)
{
    struct embed_span span = start_span(builder->table);
    list_each (compartment, &builder->image->link->compartments) {
        struct embed_compartment row = {add_string(builder, (*compartment)->name)};
        add_row(builder->table, &span, &row, sizeof row);
    }
    return span;
}

static struct embed_span add_ranges(struct builder *builder)
{
    struct embed_span span = start_span(builder->table);
    list_each (range, &builder->image->ranges) {
        struct embed_range row = {0, range->end - range->start, range->owner->index, range->kind};
        note_address(builder, range->section, range->start);
        add_row(builder->table, &span, &row, sizeof row);
    }
    return span;
}

typedef LIST(uint32_t) scope_list;

/* The policy indexes the symbols of its rules by subject. */
static scope_list list_symbol_scopes(const struct policy_table *policy)
{
    scope_list scopes = {0};
    bool *listed = allocate_zeroed(policy->patterns.count * sizeof *listed);
    for (size_t i = 0; i < policy->patterns.count; i++) {
        const struct policy_pattern *pattern = &policy_patterns(policy)[i];
        if (pattern->list == POLICY_TARGET_SYMBOLS && !listed[pattern->scope]) {
            listed[pattern->scope] = true;
            list_add(&scopes, pattern->scope);
        }
    }
    free(listed);
    return scopes;
}

/*
 * Code can take the address of a static function in its own section with no relocation. The
 * runtime finds such a callback by itself, but after strip only the table can give it its name.
 */
static bool is_named_by_rule(const struct policy_table *policy, const scope_list *scopes,
                             const struct thing *thing)
{
    if (!thing->is_function || thing->is_cold_part)
        return false;
    list_each (scope, scopes) {
        list_each (name, &thing->names) {
            struct policy_search search =
                policy_search(policy, POLICY_TARGET_SYMBOLS, *scope, *name);
            if (policy_next_match(&search))
                return true;
        }
    }
    return false;
}

static struct embed_span add_functions(struct builder *builder)
{
    struct embed_span span = start_span(builder->table);
    const struct policy_table *policy = builder->image->link->policy;
    scope_list scopes = list_symbol_scopes(policy);
    list_each (thing, &builder->image->things) {
        if (thing->owner->index == EMBED_SHARED ||
            !(thing->flags || is_named_by_rule(policy, &scopes, thing)))
            continue;
        list_each (name, &thing->names) {
            struct embed_function row = {0, (uint32_t)thing->size, add_string(builder, *name),
                                         thing->owner->index, thing->flags};
            note_address(builder, thing->section, thing->address);
            add_row(builder->table, &span, &row, sizeof row);
        }
    }
    free(scopes.items);
    return span;
}

static struct embed_span add_references(struct builder *builder)
{
    struct embed_span span = start_span(builder->table);
    list_each (reference, &builder->image->references) {
        const struct target *to = &reference->to;
        struct embed_reference row = {
            reference->from->index, to->owner ? to->owner->index : EMBED_IMPORT,
            add_string(builder, to->name), to->is_function ? EMBED_TO_FUNCTION : EMBED_TO_DATA};
        add_row(builder->table, &span, &row, sizeof row);
    }
    return span;
}

static struct embed_span add_unmatched(struct builder *builder)
{
    struct embed_span span = start_span(builder->table);
    const struct link *link = builder->image->link;
    for (size_t i = 0; i < link->policy->patterns.count; i++) {
        const struct policy_pattern *pattern = &policy_patterns(link->policy)[i];
        if ((pattern->list != POLICY_FILES && pattern->list != POLICY_SYMBOLS) ||
            link->has_matched[i] || link->declared[pattern->owner].index == EMBED_DEFAULT)
            continue;
        struct embed_unmatched row = {
            link->declared[pattern->owner].index,
            add_string(builder, policy_string(link->policy, pattern->glob)),
            pattern->list == POLICY_SYMBOLS};
        add_row(builder->table, &span, &row, sizeof row);
    }
    return span;
}

void table_build(struct table *table, const struct image *image)
{
    *table = (struct table){0};
    struct builder builder = {.table = table, .image = image};
    struct embed_header header = {.version = EMBED_VERSION};
    bytes_add(&table->bytes, &header, sizeof header);
    header.compartments = add_compartments(&builder);
    header.ranges = add_ranges(&builder);
    header.functions = add_functions(&builder);
    header.references = add_references(&builder);
    header.unmatched = add_unmatched(&builder);
    header.policy = add_string(&builder, policy_to_json(image->link->policy));
    header.strings = start_span(table);
    header.strings.count = (uint32_t)builder.strings.count;
    bytes_add(&table->bytes, builder.strings.items, builder.strings.count);
    start_span(table);
    memcpy(table->bytes.items, &header, sizeof header);
    table->head_size = header.references.offset;
}

/* The section that is the same in both runs: the one with that name, if there is only one. */
static const struct elf_section *counterpart(const struct elf_file *output,
                                             const struct elf_section *section)
{
    const struct elf_section *found = NULL;
    list_each (candidate, &output->sections) {
        if (strcmp(candidate->name, section->name) != 0)
            continue;
        if (found)
            return NULL;
        found = candidate;
    }
    return found && found->header.sh_size == section->header.sh_size ? found : NULL;
}

const char *table_verify(const struct table *table, const char *path)
{
    struct embed_view view;
    const char *problem = NULL;
    Elf *elf = elf_open(path);
    if (!elf || embed_read(elf, &view, &problem) != EMBED_FOUND)
        return problem ?: "the compartment table is in no PT_NOTE segment";
    embed_release(&view);

    struct elf_file output;
    elf_file_read(&output, elf, path);
    const struct elf_section *checked = NULL;
    list_each (address, &table->addresses) {
        if (address->section != checked && !counterpart(&output, address->section))
            return policy_format("section %s changed between lld's runs, or is not the only one "
                                 "with its name",
                                 address->section->name);
        checked = address->section;
    }
    return NULL;
}
