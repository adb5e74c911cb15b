#include "tools/cloison-ld/image.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "tools/cloison-ld/files.h"
#include "tools/cloison-ld/report.h"
#include "tools/cloison-ld/script.h"
#include "tools/cloison-ld/x86_64.h"

/*
 * The last of some sorted rows that starts at or before `address`. A range and a thing both begin
 * with their address.
 */
static void *last_starting_by(void *rows, size_t count, size_t row_size, uint64_t address)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (*(const uint64_t *)((char *)rows + middle * row_size) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? (char *)rows + (low - 1) * row_size : NULL;
}

#define LAST_STARTING_BY(list, address)                                                            \
    last_starting_by((list)->items, (list)->count, sizeof *(list)->items, address)

const struct range *image_range_at(const struct image *image, uint64_t address)
{
    const struct range *range = LAST_STARTING_BY(&image->ranges, address);
    return range && address < range->end ? range : NULL;
}

const struct compartment *image_owner(const struct image *image, uint64_t address)
{
    const struct range *range = image_range_at(image, address);
    return range ? range->owner : &image->link->rest;
}

struct thing *image_thing_at(const struct image *image, uint32_t section, uint64_t address)
{
    struct thing *thing = LAST_STARTING_BY(&image->things, address);
    if (!thing || thing->section != section || thing->owner != image_owner(image, address))
        return NULL;
    return !thing->size || address - thing->address < thing->size ? thing : NULL;
}

static void add_ranges(struct image *image, const struct name_map *symbols,
                       const struct compartment *owner)
{
    for (enum embed_range_kind kind = 0; kind < EMBED_RANGE_KINDS; kind++) {
        if (!owner->units[kind].count)
            continue;
        const struct elf_symbol *start =
            name_find(symbols, script_marker(owner, kind, MARKER_START));
        const struct elf_symbol *padding =
            name_find(symbols, script_marker(owner, kind, MARKER_PADDING));
        const struct elf_symbol *end = name_find(symbols, script_marker(owner, kind, MARKER_END));
        if (!start || !padding || !end || (start->value | end->value) % EMBED_PAGE_SIZE != 0)
            fatal("lld did not give %s pages of its own; a linker script or option may prevent it",
                  compartment_describe(owner));
        if (start->value != end->value)
            list_add(&image->ranges,
                     {start->value, padding->value, end->value, start->section, owner, kind});
    }
}

static int compare_ranges(const void *left, const void *right)
{
    return COMPARE(((const struct range *)left)->start, ((const struct range *)right)->start);
}

static void read_ranges(struct image *image)
{
    struct name_map symbols = {0};
    list_each (symbol, &image->file.symbols)
        if (text_after(symbol->name, MARKER_PREFIX))
            *name_slot(&symbols, symbol->name) = symbol;
    list_each (compartment, &image->link->compartments)
        add_ranges(image, &symbols, *compartment);
    add_ranges(image, &symbols, &image->link->shared);
    if (image->ranges.count)
        qsort(image->ranges.items, image->ranges.count, sizeof(struct range), compare_ranges);
}

static bool names_a_thing(const struct image *image, const struct elf_symbol *symbol)
{
    const GElf_Shdr *section = &image->file.sections.items[symbol->section].header;
    return symbol_is_named(symbol) && !text_after(symbol->name, MARKER_PREFIX) &&
           (section->sh_flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC &&
           symbol->value - section->sh_addr < section->sh_size;
}

static int compare_symbols(const void *left, const void *right)
{
    const struct elf_symbol *a = left, *b = right;
    return COMPARE(a->value, b->value) ?: COMPARE(b->size, a->size) ?: strcmp(a->name, b->name);
}

static void add_name(struct image *image, const struct elf_symbol *symbol)
{
    struct thing *thing = LAST_STARTING_BY(&image->things, symbol->value);
    bool is_new = !thing || thing->address != symbol->value;
    /* A mere label inside or at the start of something is not another name for it. */
    if (thing && !symbol->size && !symbol_is_function(symbol) &&
        symbol->value - thing->address < thing->size && !(is_new && thing->is_function))
        return;
    if (is_new) {
        list_add(&image->things, {.address = symbol->value,
                                  .size = symbol->size,
                                  .section = symbol->section,
                                  .owner = image_owner(image, symbol->value)});
        thing = &image->things.items[image->things.count - 1];
    }
    list_add(&thing->names, symbol->name);
    thing->is_function |= symbol_is_function(symbol);
    thing->is_cold_part |= symbol_is_cold_part(symbol);
}

static void read_things(struct image *image)
{
    symbol_list sorted = {0};
    list_each (symbol, &image->file.symbols)
        if (names_a_thing(image, symbol))
            list_add(&sorted, *symbol);
    if (sorted.count)
        qsort(sorted.items, sorted.count, sizeof *sorted.items, compare_symbols);
    list_each (symbol, &sorted)
        add_name(image, symbol);
    free(sorted.items);
}

static void mark_copies(struct image *image, const struct elf_section *section)
{
    if (section->header.sh_type != SHT_RELA || !(section->header.sh_flags & SHF_ALLOC))
        return;
    const Elf_Data *data = elf_file_data(&image->file, section);
    const Elf64_Rela *relocations = data->d_buf;
    for (size_t i = 0; i < data->d_size / sizeof *relocations; i++) {
        struct thing *thing = LAST_STARTING_BY(&image->things, relocations[i].r_offset);
        if (thing && x86_is_copy(&relocations[i]))
            thing->is_copy = true;
    }
}

static void read_imports(struct image *image)
{
    list_each (library, &image->link->libraries) {
        list_each (symbol, &(*library)->dynamic_symbols) {
            void **slot = symbol->is_defined ? name_slot(&image->imports, symbol->name) : NULL;
            if (!slot || *slot)
                continue;
            struct import *import = *slot = allocate_zeroed(sizeof *import);
            *import = (struct import){*library, symbol};
        }
    }
}

/* If lld read a name in the script otherwise than it was meant, code would be left behind. */
static void verify_code_moved(const struct image *image, const struct compartment *owner)
{
    /* Folding may merge equal sections, so only the largest is sure to be there. */
    uint64_t wanted = 0, found = 0;
    list_each (item, &owner->units[EMBED_CODE]) {
        const struct unit *unit = *item;
        if (unit->section_count == 1 && !image->link->options.folds_code)
            wanted += unit->size;
        else if (unit->section_count == 1 && unit->size > wanted)
            wanted = unit->size;
    }
    list_each (range, &image->ranges)
        if (range->owner == owner && range->kind == EMBED_CODE)
            found = range->padding - range->start;
    if (found < wanted)
        fatal("lld did not place all the code of %s; a linker script or option may prevent it",
              compartment_describe(owner));
}

void image_read(struct image *image, const struct link *link)
{
    *image = (struct image){.link = link};
    const char *path = scratch_path(SCRATCH_PLACED_IMAGE);
    Elf *elf = elf_open(path);
    if (!elf)
        fatal("cannot read lld's output %s: %s", path, strerror(errno));
    elf_file_read(&image->file, elf, link->options.output);
    read_ranges(image);
    read_things(image);
    list_each (section, &image->file.sections)
        mark_copies(image, section);
    read_imports(image);
    list_each (compartment, &link->compartments)
        verify_code_moved(image, *compartment);
}
