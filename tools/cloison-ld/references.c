/* Finds the references between compartments in the relocations that lld kept. */
#include <stdlib.h>
#include <string.h>

#include "policy/files/memory.h"
#include "tools/cloison-ld/image.h"
#include "tools/cloison-ld/relocations.h"
#include "tools/cloison-ld/report.h"
#include "tools/cloison-ld/x86_64.h"

/* One relocation. */
struct site {
    const Elf64_Rela *relocation;
    const struct elf_symbol *symbol;
    const struct elf_section *section;
    const Elf_Data *code; /* NULL unless the section is code. */
    uint64_t offset;      /* In the section. */
    const struct compartment *owner;
    struct thing *thing;
    bool is_branch;
};

static bool is_shared(const struct compartment *owner)
{
    return owner && owner->index == EMBED_SHARED;
}

/* Compilers and start-up files use these unasked. */
static bool is_plumbing(const struct target *target)
{
    return NAME_MATCHES(target->name, "_GLOBAL_OFFSET_TABLE_", "_DYNAMIC", "_TLS_MODULE_BASE_",
                        "__tls_get_addr", "__dso_handle", "__TMC_END__", "__gmon_start__",
                        "_ITM_registerTMCloneTable", "_ITM_deregisterTMCloneTable") ||
           (strcmp(target->name, "main") == 0 && strcmp(target->user, "_start") == 0);
}

static void find_import(const struct image *image, const struct site *site, struct target *target)
{
    const struct import *import = name_find(&image->imports, site->symbol->name);
    target->name = site->symbol->name;
    target->is_function = site->is_branch || symbol_is_function(site->symbol) ||
                          (import && symbol_is_function(import->symbol));
}

/* For a symbol whose address says nothing of its owner. False if it is local to its file. */
static bool find_by_name(const struct image *image, const struct site *site, struct target *target)
{
    const struct link *link = image->link;
    const struct definition *definition = name_find(&link->definitions, site->symbol->name);
    const struct unit *unit =
        definition ? unit_defining(link, definition->input, definition->symbol) : NULL;
    if (!unit || (definition->symbol->type == STT_TLS) != (site->symbol->type == STT_TLS) ||
        unit->has_copies)
        return false;
    target->name = site->symbol->name;
    target->is_function = symbol_is_function(site->symbol);
    target->owner = unit->kind == UNIT_FIXED ? link_file_owner(link, unit->input) : unit->owner;
    return true;
}

/* Assemblers name a local symbol by its section and an offset, which may overshoot a little. */
static uint64_t address_in_section(const struct image *image, const struct site *site,
                                   uint64_t bytes_to_end)
{
    const GElf_Shdr *section = &image->file.sections.items[site->symbol->section].header;
    int64_t offset = site->relocation->r_addend + (int64_t)bytes_to_end;
    if (offset < 0 || !section->sh_size)
        return section->sh_addr;
    if ((uint64_t)offset >= section->sh_size)
        return section->sh_addr + section->sh_size - 1;
    uint64_t address = section->sh_addr + offset;
    const struct range *range = image_range_at(image, address);
    bool is_before_next = range && range->kind == EMBED_RELRO && address > range->padding &&
                          range->end - address < address - range->padding;
    return is_before_next ? range->end : address;
}

static uint64_t target_address(const struct image *image, const struct site *site)
{
    if (site->symbol->type != STT_SECTION)
        return site->symbol->value + (site->is_branch ? x86_branch_offset(site->relocation) : 0);
    if (!site->code || !x86_is_pc_relative(site->relocation))
        return address_in_section(image, site, 0);
    uint64_t address = address_in_section(image, site, X86_OPERAND_BYTES);
    bool stays_inside = image_owner(image, address) == site->owner && !is_shared(site->owner);
    if (site->is_branch || stays_inside || !site->thing)
        return address;
    uint64_t start = site->thing->address - site->section->header.sh_addr;
    return address_in_section(image, site, x86_bytes_to_end(site->code, start, site->offset));
}

static void flag_function(const struct site *site, struct thing *function)
{
    if (!site->is_branch)
        function->flags |= EMBED_ADDRESS_TAKEN;
    if (site->owner != function->owner)
        function->flags |= EMBED_ENTRY;
}

static bool is_global(const struct image *image, const char *name)
{
    return name_find(&image->link->definitions, name) != NULL;
}

static bool is_run_by_loader(const struct elf_section *section)
{
    return NAME_MATCHES(section->name, ".*init_array", ".fini_array", ".ctors", ".dtors");
}

/* The start-up files name these, which no compartment can be given. */
static bool is_start_up_table(const struct elf_section *section)
{
    return is_run_by_loader(section) || NAME_MATCHES(section->name, ".tm_clone_table", ".eh_frame");
}

static bool find_defined(const struct image *image, const struct site *site, struct target *target)
{
    const struct elf_symbol *symbol = site->symbol;
    const struct elf_section *section = &image->file.sections.items[symbol->section];
    if (is_start_up_table(section) && !symbol_is_named(symbol))
        return false;
    if ((section->header.sh_flags & SHF_TLS) || NAME_MATCHES(section->name, ".iplt", ".plt*"))
        return symbol_is_named(symbol) && find_by_name(image, site, target);
    bool to_code = section->header.sh_flags & SHF_EXECINSTR;
    /* A jump table: its entries count from its start, which the relocation does not give. */
    if (to_code && !site->code && !symbol_is_named(symbol) && x86_is_pc_relative(site->relocation))
        return false;

    uint64_t address = target_address(image, site);
    struct thing *thing = image_thing_at(image, symbol->section, address);
    bool at_start = thing && thing->address == address;
    if (thing && thing->is_copy) {
        find_import(image, site, target);
        return true;
    }
    target->thing = thing;
    target->owner = image_owner(image, address);
    if (symbol_is_named(symbol))
        target->name = symbol->name;
    else if (thing && (at_start || thing->size))
        target->name = thing->names.items[0];
    target->is_function =
        to_code && at_start && !thing->is_cold_part && (thing->is_function || site->is_branch);
    if (target->is_function)
        flag_function(site, thing);
    else if (site->is_branch && to_code && target->owner != site->owner &&
             !is_shared(target->owner))
        report_error("the middle of %s in %s is directly accessed by %s in %s; only a function's "
                     "entry can have a gate",
                     *target->name ? target->name : section->name,
                     compartment_describe(target->owner), target->user,
                     compartment_describe(site->owner));

    /* Shared code reads the constants of whichever file's copy lld happened to keep. */
    if (is_shared(site->owner) && !is_shared(target->owner) && !target->is_function &&
        !(section->header.sh_flags & SHF_WRITE) && !is_global(image, target->name))
        return false;
    /* A label, as in a table of them, is not a use of the function. */
    return target->is_function || !to_code || symbol_is_named(symbol);
}

static void add_site(struct image *image, const struct site *site, target_list *by_compartment)
{
    struct target target = {
        .name = "", .user = site->thing ? site->thing->names.items[0] : site->section->name};
    if (!site->symbol->is_defined && *site->symbol->name)
        find_import(image, site, &target);
    else if (!site->symbol->section || !find_defined(image, site, &target))
        return;
    if ((target.owner == site->owner && !is_shared(site->owner)) || is_plumbing(&target) ||
        is_run_by_loader(site->section))
        return;
    if (!is_shared(site->owner))
        list_add(&by_compartment[site->owner->index], target);
    else if (site->thing)
        list_add(&site->thing->targets, target);
}

static void add_sites(struct image *image, struct elf_relocations relocations,
                      target_list *by_compartment)
{
    if (!relocations.count)
        return;
    const struct elf_section *section = &image->file.sections.items[relocations.section];
    if (section_only_describes(section))
        return;
    const Elf_Data *code =
        section->header.sh_flags & SHF_EXECINSTR ? elf_file_data(&image->file, section) : NULL;
    list_each (relocation, &relocations) {
        struct site site = {.relocation = relocation,
                            .symbol = &image->file.symbols.items[ELF64_R_SYM(relocation->r_info)],
                            .section = section,
                            .code = code,
                            .offset = relocation->r_offset - section->header.sh_addr,
                            .owner = image_owner(image, relocation->r_offset),
                            .thing =
                                image_thing_at(image, relocations.section, relocation->r_offset)};
        site.is_branch = code && x86_is_branch(code, site.offset, relocation);
        if (x86_is_reference(relocation))
            add_site(image, &site, by_compartment);
    }
}

/* `targets` grows while it is read: each shared thing in it adds its own targets. */
static void add_references(struct image *image, const struct compartment *from,
                           target_list *targets)
{
    struct name_map seen = {0};
    for (size_t i = 0; i < targets->count; i++) {
        struct target target = targets->items[i];
        if (is_shared(target.owner) && target.thing && target.thing->last_visitor != from) {
            target.thing->last_visitor = from;
            list_each (onward, &target.thing->targets)
                list_add(targets, *onward);
        }
        if (target.owner == from || is_shared(target.owner))
            continue;
        char *key = policy_format("%u %d %s", target.owner ? target.owner->index : EMBED_IMPORT,
                                  target.is_function, target.name);
        if (name_add(&seen, key))
            list_add(&image->references, {from, target});
    }
}

static void flag_local_callees(struct image *image)
{
    struct name_map callees = {0};
    list_each (use, &image->link->uses)
        if (use->local_callee && use->from->owner != use->to->owner)
            name_add(&callees, use->local_callee);
    list_each (thing, &image->things)
        list_each (name, &thing->names)
            if ((thing->flags & EMBED_ENTRY) && name_find(&callees, *name))
                thing->flags |= EMBED_SAME_OBJECT;
}

void references_collect(struct image *image)
{
    const struct link *link = image->link;
    target_list *by_compartment = allocate_zeroed(link->compartments.count * sizeof(target_list));
    list_each (section, &image->file.sections)
        add_sites(image, elf_file_relocations(&image->file, section), by_compartment);
    stop_on_errors();
    list_each (compartment, &link->compartments)
        add_references(image, *compartment, &by_compartment[(*compartment)->index]);
    flag_local_callees(image);
    free(by_compartment);
}
