#include "tools/cheritree/purecap/guest.h"

#include "base/text.h"
#include "policy/files/memory.h"
#include "tools/cheritree/ranges.h"

static void guest_bytes(const struct guest *guest, uint64_t address, void *bytes, size_t size)
{
    if (!machine_read(guest->machine, address, bytes, size))
        refuse("the loader's description of the program points outside memory, at 0x%lx", address);
}

uint64_t guest_word(const struct guest *guest, uint64_t address)
{
    uint64_t word;
    guest_bytes(guest, address, &word, sizeof word);
    return word;
}

struct capability guest_capability(const struct guest *guest, uint64_t address)
{
    struct capability capability = {0};
    machine_read_capability(guest->machine, address, &capability);
    return capability;
}

static const char *text_at(const struct guest *guest, uint64_t address)
{
    byte_list text = {0};
    do {
        list_add(&text, '\0');
        guest_bytes(guest, address++, list_end(&text) - 1, 1);
    } while (list_end(&text)[-1]);
    return text.items;
}

enum kind area_kind(const struct area *area)
{
    static const enum kind kinds[] = {
        [REGION_CODE] = KIND_CODE,          [REGION_DATA] = KIND_DATA,
        [REGION_STACK] = KIND_STACK,        [REGION_HEAP] = KIND_HEAP,
        [REGION_TRAMPOLINES] = KIND_CODE,   [REGION_LOADER] = KIND_MAPPING,
        [REGION_THREAD_STORAGE] = KIND_DATA};
    return kinds[area->kind];
}

uint16_t guest_loader(const struct guest *guest)
{
    return guest->debug.compartment_count - 1;
}

uint16_t guest_owner(const struct guest *guest, uint32_t compartment)
{
    return compartment && compartment < guest->debug.compartment_count ? compartment - 1
                                                                       : guest_loader(guest);
}

uint16_t guest_entry_owner(const struct guest *guest, uint64_t address)
{
    return guest_owner(guest, (guest_word(guest, address) - guest->debug.stack_lookup_table) /
                                  ENTRY_BYTES);
}

static int no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                         const char *file, const char *link, GElf_Word checksum, char **found)
{
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum,
        (void)found;
    return -1;
}

definition_list read_definitions(const char *path, uint64_t base)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = no_debug_file};
    Dwfl_Module *module =
        dwfl_report_elf(policy_checked(dwfl_begin(&callbacks)), path, path, -1, base, true);
    if (!module)
        refuse("%s: %s", path, dwfl_errmsg(-1));
    definition_list all = {0}, kept = {0};
    symbols_read(&all, module);
    list_each (symbol, &all) {
        /* On Morello the lowest bit of a function's address chooses the instruction set. */
        uint64_t mark = symbol->type != STT_OBJECT && symbol->start % 2;
        if (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC || symbol->type == STT_OBJECT)
            list_add(&kept, {symbol->start - mark, symbol->end - mark, symbol->name, symbol->type,
                             symbol->is_global});
    }
    free(all.items);
    symbols_sort(&kept);
    return kept;
}

static const struct guest_file *file_of(struct guest *guest, const struct region *region,
                                        const elf_objects *objects)
{
    if (region->file >= objects->count)
        return NULL;
    const struct elf_object *object = &objects->items[region->file];
    struct guest_file *file = &guest->files.items[region->file];
    if (!file->name)
        *file = (struct guest_file){text_file_name(object->path), region->file_base,
                                    read_definitions(object->path, region->file_base)};
    return file;
}

void guest_read(struct guest *guest, const elf_objects *objects)
{
    struct purecap_debug *debug = &guest->debug;
    guest_bytes(guest, guest->debug_address, debug, sizeof *debug);
    if (debug->version != PURECAP_DEBUG_VERSION)
        refuse("the installed loader is from another version of Cloison");
    for (size_t i = guest->owners.count + 1; i <= debug->compartment_count; i++)
        list_add(&guest->owners,
                 text_at(guest, guest_word(guest, debug->names + i % debug->compartment_count *
                                                                     sizeof(uint64_t))));
    while (guest->files.count < objects->count)
        list_add(&guest->files, {0});
    guest->areas.count = 0;
    struct region region;
    for (uint64_t at = debug->regions; at; at = region.next) {
        guest_bytes(guest, at, &region, sizeof region);
        list_add(&guest->areas,
                 {region.start, region.end, region.kind, guest_owner(guest, region.compartment),
                  file_of(guest, &region, objects)});
    }
    list_sort_by(&guest->areas, compare_ranges);
}

const struct definition *guest_symbol_at(const struct guest *guest, uint64_t address)
{
    const struct area *area = range_at(&guest->areas, address);
    const struct definition *found = NULL;
    if (area && area->file)
        list_each (symbol, &area->file->symbols)
            if (symbol->start <= address && address < symbol->end &&
                (!found || compare_ranges(found, symbol) != 0))
                found = symbol;
    return found;
}

struct heap_block guest_block_at(const struct guest *guest, const struct area *heap,
                                 uint64_t address)
{
    struct heap_block block = {0};
    /*
     * Blocks are aligned to their size, so each lower bit that is cleared gives one place to look.
     */
    for (uint64_t granule = (address - heap->start) / HEAP_GRANULE;; granule &= granule - 1) {
        guest_bytes(guest, guest->debug.heap_blocks + granule * sizeof block, &block, sizeof block);
        if (block.state != BLOCK_NONE || !granule)
            return block;
    }
}
