#include "formats/purecap/elf_file.h"

#include <string.h>

#include "formats/purecap/layout.h"

const void *elf_at_offset(const struct elf_file *file, uint64_t offset, uint64_t size,
                          size_t alignment)
{
    bool fits = range_holds(range_at(0, file->size), range_at(offset, size));
    return fits && offset % alignment == 0 ? file->bytes + offset : NULL;
}

const void *elf_in_load(const struct elf_file *file, const Elf64_Phdr *load, uint64_t address,
                        uint64_t size, size_t alignment)
{
    if (!range_holds(range_at(load->p_vaddr, load->p_filesz), range_at(address, size)))
        return NULL;
    return elf_at_offset(file, load->p_offset + (address - load->p_vaddr), size, alignment);
}

const char *elf_tag_text(const struct elf_file *file, int64_t tag, size_t skip)
{
    const Elf64_Dyn *entry = elf_tag(file, tag, skip);
    return entry ? file->symbols.strings.bytes + entry->d_un.d_val : NULL;
}

bool elf_make_strings(struct elf_strings *strings, const char *bytes, size_t size)
{
    *strings = (struct elf_strings){bytes, size};
    return bytes && size > 0 && bytes[size - 1] == '\0';
}

static const char *read_header(struct elf_file *file)
{
    const Elf64_Ehdr *header = file->header = elf_at_offset(file, 0, sizeof *header, 8);
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return "it is not an ELF file";
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
        header->e_machine != file->abi->machine)
        return "it is for another architecture";
    if (!(header->e_flags & EF_PURECAP))
        return "it is not pure-capability code";
    if (header->e_type != ET_DYN)
        return "it is neither a position-independent program nor a shared library";
    file->segment_count = header->e_phnum;
    file->segments = elf_at_offset(file, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr), 8);
    if (!file->segments || header->e_phentsize != sizeof(Elf64_Phdr))
        return "its program headers are damaged";
    return NULL;
}

static const char *read_loads(struct elf_file *file)
{
    for (size_t i = 0; i < file->segment_count; i++) {
        const Elf64_Phdr *load = &file->segments[i];
        if (load->p_type == PT_CHERI_TGOT)
            return "its thread-local storage uses the TGOT ABI, which is not supported";
        if (load->p_type != PT_LOAD)
            continue;
        if (load->p_filesz > load->p_memsz ||
            !elf_at_offset(file, load->p_offset, load->p_filesz, 1))
            return "a segment runs past the end of the file";
        if (!range_holds((struct range){file->image_size, ELF_LARGEST_IMAGE}, segment_range(load)))
            return "its segments overlap, are out of order or are too large";
        file->image_size = segment_range(load).end;
    }
    return file->image_size ? NULL : "it has nothing to load";
}

static const char *index_segments(struct elf_file *file, struct elf_span *room)
{
    if (!room)
        return "there is no memory left to read it";
    elf_list_spans(file, PT_LOAD, &file->loads, room);
    room += file->loads.count;
    if (!elf_list_spans(file, PT_GNU_RELRO, &file->relros, room))
        return "its RELRO segments overlap, or lie outside it";
    if (!elf_list_spans(file, PT_C18N_NAME, &file->compartments, room + file->relros.count))
        return "its compartments overlap, or lie outside it";
    return NULL;
}

static const char *read_thread_image(struct elf_file *file)
{
    for (size_t i = 0; i < file->segment_count; i++) {
        const Elf64_Phdr *image = &file->segments[i];
        if (image->p_type != PT_TLS || image->p_memsz == 0)
            continue;
        uint64_t alignment = image->p_align > CAPABILITY_BYTES ? image->p_align : CAPABILITY_BYTES;
        if (file->thread_image || image->p_filesz > image->p_memsz ||
            image->p_memsz > ELF_LARGEST_IMAGE || alignment > ELF_LARGEST_IMAGE ||
            (image->p_align & (image->p_align - 1)) ||
            (image->p_filesz && !elf_at(file, image->p_vaddr, image->p_filesz, 1)))
            return "its thread-local storage is damaged";
        if (image->p_align && image->p_vaddr % image->p_align)
            return "its thread-local storage does not start at its own alignment";
        file->thread_image = image;
        file->thread_alignment = alignment;
    }
    return NULL;
}

static const char *read_dynamic(struct elf_file *file)
{
    for (size_t i = 0; i < file->segment_count; i++) {
        const Elf64_Phdr *segment = &file->segments[i];
        if (segment->p_type != PT_DYNAMIC)
            continue;
        const Elf64_Dyn *entries = elf_at(file, segment->p_vaddr, segment->p_filesz, 8);
        file->dynamic = dynamic_section_in(entries, segment->p_filesz);
        bool has_end = entries && file->dynamic.count < segment->p_filesz / sizeof *entries;
        return has_end ? NULL : "its dynamic section is damaged";
    }
    return "it is not dynamically linked";
}

static const char *read_strings(struct elf_file *file)
{
    size_t size = elf_value(file, DT_STRSZ);
    if (!elf_make_strings(&file->symbols.strings, elf_at(file, elf_value(file, DT_STRTAB), size, 1),
                          size))
        return "its string table is damaged";
    for (size_t i = 0; i < file->dynamic.count; i++) {
        const Elf64_Dyn *entry = &file->dynamic.entries[i];
        if ((entry->d_tag == DT_NEEDED || entry->d_tag == DT_SONAME) && entry->d_un.d_val >= size)
            return "a library's name lies outside its string table";
        if (entry->d_tag == DT_REL || entry->d_tag == DT_RELR)
            return "it has REL or RELR relocations, and only RELA ones are supported";
        if (entry->d_tag == DT_CHERI_RELFLAGS)
            return "it marks imports as read-only in DT_CHERI_RELFLAGS, which is not supported";
    }
    return NULL;
}

/* PT_CHERI_PCC is padded to be representable, and may so end after the last segment. */
static const char *read_compartments(struct elf_file *file)
{
    size_t size = elf_value(file, DT_C18N_STRTABSZ);
    const char *names = elf_at(file, elf_value(file, DT_C18N_STRTAB), size, 1);
    bool has_names = elf_make_strings(&file->compartment_names, names, size), is_split = false;
    for (size_t i = 0; i < file->segment_count; i++) {
        const Elf64_Phdr *part = &file->segments[i];
        if (part->p_type != PT_C18N_NAME && part->p_type != PT_CHERI_PCC)
            continue;
        struct range range = segment_range(part);
        if (!range_holds(range_at(0, ELF_LARGEST_IMAGE), range))
            return "a compartment lies outside it";
        if (range.end > file->image_size)
            file->image_size = range.end;
        if (part->p_type != PT_C18N_NAME)
            continue;
        if (!has_names || part->p_paddr >= size || !names[part->p_paddr])
            return "a compartment has no name";
        is_split = true;
    }
    if (!is_split && elf_tag(file, DT_C18N_RANGETAB, 0))
        return "it lists its compartments in DT_C18N_RANGETAB, and only PT_C18N_NAME is supported";
    return NULL;
}

const char *elf_open(struct elf_file *file, const void *bytes, size_t size,
                     const struct elf_abi *abi, void *(*allocate)(size_t size))
{
    *file = (struct elf_file){.abi = abi, .bytes = bytes, .size = size};
    const char *error = read_header(file);
    error = error ?: elf_judge_variant(file);
    error = error ?: read_loads(file);
    error = error ?: index_segments(file, allocate(file->segment_count * sizeof(struct elf_span)));
    error = error ?: read_thread_image(file);
    error = error ?: read_dynamic(file);
    error = error ?: read_strings(file);
    error = error ?: read_compartments(file);
    return error ?: elf_read_symbols(file);
}
