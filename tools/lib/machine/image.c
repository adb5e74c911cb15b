/* Loads an ELF image as QEMU's `-kernel` does. */
#include <elf.h>
#include <string.h>

#include "base/numbers.h"
#include "formats/purecap/bundle.h"
#include "tools/lib/machine/core.h"

static bool read_header(const void *image, size_t size, Elf64_Ehdr *header)
{
    if (size < sizeof *header)
        return false;
    memcpy(header, image, sizeof *header);
    return memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
           header->e_ident[EI_CLASS] == ELFCLASS64 && header->e_ident[EI_DATA] == ELFDATA2LSB &&
           (header->e_machine == EM_RISCV || header->e_machine == EM_AARCH64);
}

/* Returns false if the header, or what it describes, lies outside the image. */
static bool read_segment(const char *image, size_t size, const Elf64_Ehdr *header, size_t index,
                         Elf64_Phdr *segment)
{
    if (header->e_phentsize != sizeof *segment ||
        !lies_within(header->e_phoff, header->e_phnum * sizeof *segment, size))
        return false;
    memcpy(segment, image + header->e_phoff + index * sizeof *segment, sizeof *segment);
    return segment->p_type != PT_LOAD || segment->p_filesz == 0 ||
           (lies_within(segment->p_offset, segment->p_filesz, size) &&
            segment->p_filesz <= segment->p_memsz);
}

static bool asks_for_colors(const char *image, size_t size, const Elf64_Ehdr *header)
{
    Elf64_Phdr segment;
    struct bundle bundle;
    for (size_t i = 0; i < header->e_phnum && read_segment(image, size, header, i, &segment); i++) {
        if (segment.p_type != PT_LOAD || segment.p_paddr != RISCV_RAM + BUNDLE_OFFSET ||
            segment.p_filesz < sizeof bundle)
            continue;
        memcpy(&bundle, image + segment.p_offset, sizeof bundle);
        return bundle.magic == BUNDLE_MAGIC && (bundle.flags & BUNDLE_COLORED_HEAP);
    }
    return false;
}

bool machine_isa_of(const void *image, size_t size, enum machine_isa *isa)
{
    Elf64_Ehdr header;
    if (!read_header(image, size, &header))
        return false;
    *isa = header.e_machine == EM_AARCH64          ? MACHINE_MORELLO
           : asks_for_colors(image, size, &header) ? MACHINE_RISCV_COLORED
                                                   : MACHINE_RISCV;
    return true;
}

const char *machine_load(struct machine *machine, const void *image, size_t size)
{
    Elf64_Ehdr header;
    if (!read_header(image, size, &header) ||
        (header.e_machine == EM_AARCH64) != machine->format->is_morello)
        return "it is not an ELF file for this processor";
    const struct processor *processor = machine->processor;
    bool has_entry = false;
    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        if (!read_segment(image, size, &header, i, &segment))
            return "the file is cut short, or its program headers are damaged";
        if (segment.p_type != PT_LOAD || segment.p_memsz == 0)
            continue;
        if (!lies_within(segment.p_paddr - processor->image, segment.p_memsz,
                         BOARD_RAM_BYTES - BOARD_DEVICE_TREE_BYTES))
            return "a segment lies outside the RAM that an image may use";
        if (segment.p_filesz)
            memory_write(&machine->memory, segment.p_paddr, (const char *)image + segment.p_offset,
                         segment.p_filesz);
        has_entry |= header.e_entry - segment.p_paddr < segment.p_filesz;
    }
    if (!has_entry)
        return "its entry point is in none of its segments";
    if (header.e_machine == EM_RISCV && header.e_entry != RISCV_IMAGE)
        return "its entry point is not at the start of RAM, where the board starts";
    machine->registers[REGISTER_PCC].address = header.e_entry;
    return NULL;
}
