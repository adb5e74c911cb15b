/* Divides an object ever more finely: by segment, section, compartment, function and symbol. */
#include <string.h>

#include "base/sys.h"
#include "base/text.h"
#include "tools/cheritree/process/runtime.h"
#include "tools/lib/analysis/unwind_table.h"

static struct region unnamed(struct module *module, uint64_t address, uint64_t size, bool is_code,
                             bool is_writable)
{
    bool has_addresses = is_writable || object_is_position_dependent(&module->elf);
    return (struct region){.start = module->bias + address,
                           .end = module->bias + address + size,
                           .module = module,
                           .owner = module->part_owners.items[0],
                           .role = ROLE_UNNAMED,
                           .kind = is_code ? KIND_CODE : KIND_DATA,
                           .holds_pointers = has_addresses && (!is_code || is_writable)};
}

/* A new region that takes its attributes from the region in which it starts. */
static struct region part_of(const struct module *module, uint64_t start, uint64_t end)
{
    const struct region *under = range_at(&module->regions, start);
    if (!under || end > module->end)
        return (struct region){0};
    struct region part = *under;
    part.start = start;
    part.end = end;
    return part;
}

static void paint_segments(struct module *module)
{
    region_list layer = {0};
    for (size_t i = 0; i < module->elf.segment_count; i++) {
        const Elf64_Phdr *segment = &module->elf.segments[i];
        if (segment->p_type != PT_LOAD)
            continue;
        uint64_t start = align_down(segment->p_vaddr, PAGE_BYTES);
        uint64_t end = align_up(segment->p_vaddr + segment->p_memsz, PAGE_BYTES);
        list_add(&layer, unnamed(module, start, end - start, segment->p_flags & PF_X,
                                 segment->p_flags & PF_W));
        regions_paint(&module->regions, &layer);
    }
}

static void paint_sections(struct module *module)
{
    Elf *elf = module->elf.elf;
    region_list layer = {0};
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC) ||
            ((header.sh_flags & SHF_TLS) && header.sh_type == SHT_NOBITS))
            continue;
        struct region region =
            unnamed(module, header.sh_addr, header.sh_size, header.sh_flags & SHF_EXECINSTR,
                    header.sh_flags & SHF_WRITE);
        /* The loader's read-only tables, such as the symbols, hold no pointers for the program. */
        region.holds_pointers &= header.sh_type == SHT_PROGBITS || (header.sh_flags & SHF_WRITE);
        region.name = elf_strptr(elf, names, header.sh_name);
        if (region.name && text_after(region.name, ".eh_frame"))
            region.holds_pointers = false;
        if (region.name && text_after(region.name, ".got"))
            region.role = ROLE_GOT;
        if (region.name && (text_after(region.name, ".plt") || text_after(region.name, ".iplt")))
            region.role = ROLE_PLT;
        if (region.start >= module->start && region.end <= module->end)
            list_add(&layer, region);
    }
    regions_paint(&module->regions, &layer);
}

static void give_to_compartments(struct module *module)
{
    list_each (range, &module->range_rows) {
        uint64_t start = module->start + range->address, end = start + range->size;
        regions_cut(&module->regions, start);
        regions_cut(&module->regions, end);
        for (struct region *region = first_ending_after(&module->regions, start);
             region != list_end(&module->regions) && region->start < end; region++)
            region->owner = range->part < module->part_owners.count
                                ? module->part_owners.items[range->part]
                                : module->runtime->shared_owner;
    }
}

/*
 * A split object has one GOT. On CHERI each compartment would have only the entries that it uses.
 */
static void divide_got(struct module *module)
{
    region_list layer = {0};
    list_each (region, &module->regions) {
        for (uint64_t at = region->start; region->role == ROLE_GOT && at < region->end;
             at += WORD_BYTES) {
            list_add(&layer, part_of(module, at, at + WORD_BYTES));
            list_end(&layer)[-1].owner = module->runtime->shared_owner;
        }
    }
    regions_paint(&module->regions, &layer);
}

/* The unwind table bounds the functions that have lost their symbols. */
static void paint_functions(struct module *module)
{
    struct unwind_table table;
    unwind_table_read(&table, &module->elf);
    region_list layer = {0};
    list_each (function, &table.functions)
        list_add(&layer,
                 part_of(module, module->start + function->start, module->start + function->end));
    regions_paint(&module->regions, &layer);
    unwind_table_free(&table);
}

static void paint_symbols(struct module *module)
{
    region_list layer = {0};
    const struct definition *previous = NULL;
    list_each (symbol, module_symbols(module)) {
        bool is_alias =
            previous && previous->start == symbol->start && previous->end == symbol->end;
        struct region region = part_of(module, symbol->start, symbol->end);
        if (symbol->type == STT_TLS || is_alias || region.role != ROLE_UNNAMED)
            continue;
        region.role = ROLE_SYMBOL;
        region.name = symbol->name;
        list_add(&layer, region);
        previous = symbol;
    }
    regions_paint(&module->regions, &layer);
}

region_list *module_regions(struct module *module)
{
    if (module->regions.count)
        return &module->regions;
    paint_segments(module_open(module));
    paint_sections(module);
    give_to_compartments(module);
    if (module_is_split(module))
        divide_got(module);
    paint_functions(module);
    paint_symbols(module);
    return &module->regions;
}
