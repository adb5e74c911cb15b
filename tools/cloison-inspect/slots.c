#include "tools/cloison-inspect/slots.h"

#include <stdlib.h>

#include "base/text.h"
#include "formats/purecap/elf_file.h"
#include "formats/purecap/embedded_policy.h"

static int compare_ranges(const void *left, const void *right)
{
    const struct embed_range *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

static struct embed_view read_parts(const struct elf_file *file)
{
    LIST(struct embed_compartment) compartments = {0};
    LIST(struct embed_range) ranges = {0};
    list_add(&compartments, {0});
    for (size_t i = 0; i < file->segment_count; i++) {
        const Elf64_Phdr *part = &file->segments[i];
        if (part->p_type != PT_C18N_NAME)
            continue;
        if (part->p_memsz)
            list_add(&ranges, {part->p_vaddr, part->p_memsz, .compartment = compartments.count});
        list_add(&compartments, {part->p_paddr});
    }
    if (ranges.count)
        qsort(ranges.items, ranges.count, sizeof *ranges.items, compare_ranges);
    return (struct embed_view){.compartments = compartments.items,
                               .compartment_count = compartments.count > 1 ? compartments.count : 0,
                               .ranges = ranges.items,
                               .range_count = ranges.count,
                               .strings = file->compartment_names.bytes,
                               .strings_size = file->compartment_names.size};
}

slot_list read_slots(const char *path, const void *bytes, size_t size, struct embed_view *parts)
{
    struct elf_file file;
    bool is_riscv = ((const Elf64_Ehdr *)bytes)->e_machine == EM_RISCV;
    const char *error = elf_open(&file, bytes, size, is_riscv ? &riscv_abi : &morello_abi, malloc);
    if (error)
        refuse("%s: %s", path, error);
    *parts = read_parts(&file);
    parts->policy = embedded_policy_text(bytes, size, file.segments, file.segment_count);

    slot_list slots = {0};
    struct elf_walk walk = {.file = &file};
    struct relocation found;
    while (elf_next_relocation(&walk, &found)) {
        bool is_function = found.kind >= RELOCATION_LABEL;
        if (found.kind >= RELOCATION_CONSTANT)
            list_add(&slots, {.address = found.slot,
                              .target = found.bounds.start + (is_function ? found.addend : 0),
                              .is_function = is_function});
        else if (found.kind >= RELOCATION_SYMBOL && found.symbol)
            list_add(&slots, {.address = found.slot, .symbol = found.symbol});
    }
    if (walk.error)
        refuse("%s: the relocation at 0x%lx (type %u) %s", path, found.slot, found.type,
               walk.error);
    free((void *)file.loads.items);
    return slots;
}
