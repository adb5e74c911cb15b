/* The reader of pure-capability ELF files. All it accepts lies inside the file or its image. */
#include "formats/purecap/elf_file.h"
#include "tests/fuzz/targets/fuzz.h"

static void follow_symbols(const struct elf_file *file)
{
    for (size_t i = 0; i < file->symbols.count; i++) {
        use_text(elf_symbol_name(&file->symbols, &file->symbols.items[i]));
        use_text(elf_symbol_version(file, i) ?: "");
        elf_is_old_version(file, i);
    }
    for (size_t i = 0; i < file->all_symbols.count; i++)
        use_text(elf_symbol_name(&file->all_symbols, &file->all_symbols.items[i]));
}

static void follow_segments(const struct elf_file *file)
{
    REQUIRE(file->image_size <= ELF_LARGEST_IMAGE);
    for (size_t i = 0; i < file->segment_count; i++) {
        const Elf64_Phdr *segment = &file->segments[i];
        if (segment->p_type == PT_LOAD || segment->p_type == PT_C18N_NAME)
            REQUIRE(range_holds(range_at(0, file->image_size), segment_range(segment)));
        if (segment->p_type == PT_LOAD)
            REQUIRE(range_holds(range_at(0, file->size),
                                range_at(segment->p_offset, segment->p_filesz)));
        if (segment->p_type == PT_LOAD && segment->p_memsz)
            REQUIRE(elf_has_segment(file, segment_range(segment), segment->p_flags));
        if (segment->p_type == PT_C18N_NAME)
            use_text(file->compartment_names.bytes + segment->p_paddr);
    }
}

static void follow_relocations(const struct elf_file *file)
{
    struct elf_walk walk = {.file = file};
    for (struct relocation relocation; elf_next_relocation(&walk, &relocation);) {
        REQUIRE(relocation.symbol < file->symbols.count);
        if (relocation.kind != RELOCATION_NOTHING)
            REQUIRE(range_holds(range_at(0, file->image_size),
                                range_at(relocation.slot, sizeof(uint64_t))));
    }
    use_text(walk.error ?: "");
}

static void follow(const struct elf_file *file)
{
    for (size_t i = 0; elf_tag_text(file, DT_NEEDED, i); i++)
        use_text(elf_tag_text(file, DT_NEEDED, i));
    use_text(elf_tag_text(file, DT_SONAME, 0) ?: "");
    follow_segments(file);
    follow_symbols(file);
    follow_relocations(file);
}

static void read_as(const struct elf_abi *abi, const void *bytes, size_t size)
{
    struct elf_file file;
    if (!elf_open(&file, bytes, size, abi, malloc))
        follow(&file);
    free((void *)file.loads.items);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    void *bytes = copy_of(data, size);
    read_as(&morello_abi, bytes, size);
    read_as(&riscv_abi, bytes, size);
    free(bytes);
    return 0;
}
