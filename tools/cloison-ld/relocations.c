#include "tools/cloison-ld/relocations.h"

#include "tools/cloison-ld/report.h"

#define LEB_BITS 7
#define LEB_MORE 0x80
#define LEB_SIGN 0x40

/*
 * A CREL section starts with a number that holds the count, whether there are addends, and how far
 * offsets are shifted. Each entry then has the step to its offset, with a bit for each other field
 * that changes, and those changes. All are LEB128.
 */
#define CREL_SHIFT_MASK 3
#define CREL_HAS_ADDENDS 4
#define CREL_FLAG_BITS 3
enum {
    CHANGES_SYMBOL = 1,
    CHANGES_TYPE = 2,
    CHANGES_ADDEND = 4
};

struct cursor {
    const struct elf_file *file;
    const uint8_t *at, *end;
};

static _Noreturn void damaged(const struct elf_file *file)
{
    fatal("%s: cannot read its relocations", file->name);
}

static _Noreturn void unknown(const struct elf_file *file, const struct elf_section *section)
{
    fatal("%s: %s holds relocations that are neither RELA nor CREL with addends, so the policy "
          "cannot be checked against them",
          file->name, section->name);
}

static uint8_t take_byte(struct cursor *cursor)
{
    if (cursor->at == cursor->end)
        damaged(cursor->file);
    return *cursor->at++;
}

static uint64_t take_number(struct cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64;) {
        uint8_t byte = take_byte(cursor);
        value |= (uint64_t)(byte % LEB_MORE) << shift;
        shift += LEB_BITS;
        if (!(byte & LEB_MORE))
            return is_signed && (byte & LEB_SIGN) && shift < 64 ? value | UINT64_MAX << shift
                                                                : value;
    }
    damaged(cursor->file);
}

static void expand_crel(const struct elf_file *file, const struct elf_section *section,
                        struct elf_relocations *found)
{
    const Elf_Data *data = elf_file_data(file, section);
    struct cursor cursor = {file, data->d_buf, (const uint8_t *)data->d_buf + data->d_size};
    uint64_t head = take_number(&cursor, false), offset = 0, addend = 0;
    uint32_t symbol = 0, type = 0;
    found->count = head >> CREL_FLAG_BITS;
    if (found->count > data->d_size)
        damaged(file);
    if (found->count && !(head & CREL_HAS_ADDENDS))
        unknown(file, section);
    Elf64_Rela *items = allocate_zeroed(found->count * sizeof *items);
    for (size_t i = 0; i < found->count; i++) {
        /* With its flags a step may have more than 64 bits, so the first byte is read apart. */
        uint8_t first = take_byte(&cursor);
        offset += first % LEB_MORE >> CREL_FLAG_BITS;
        offset += first & LEB_MORE ? take_number(&cursor, false) << (LEB_BITS - CREL_FLAG_BITS) : 0;
        symbol += first & CHANGES_SYMBOL ? (uint32_t)take_number(&cursor, true) : 0;
        type += first & CHANGES_TYPE ? (uint32_t)take_number(&cursor, true) : 0;
        addend += first & CHANGES_ADDEND ? take_number(&cursor, true) : 0;
        items[i] = (Elf64_Rela){offset << (head & CREL_SHIFT_MASK), ELF64_R_INFO(symbol, type),
                                (int64_t)addend};
    }
    found->items = items;
}

/* A section of an unknown type counts if it is tied to the symbols and to another section. */
static bool holds_relocations(const struct elf_file *file, const GElf_Shdr *header)
{
    if (header->sh_flags & SHF_ALLOC)
        return false;
    return header->sh_type == SHT_RELA || header->sh_type == SHT_REL ||
           header->sh_type == SECTION_TYPE_CREL ||
           ((header->sh_flags & SHF_INFO_LINK) && header->sh_link < file->sections.count &&
            file->sections.items[header->sh_link].header.sh_type == SHT_SYMTAB);
}

struct elf_relocations elf_file_relocations(const struct elf_file *file,
                                            const struct elf_section *section)
{
    struct elf_relocations found = {.section = section->header.sh_info};
    if (!holds_relocations(file, &section->header))
        return found;
    /* An lld that does not know CREL copies such a section, and applies nothing. */
    if (!found.section && section->header.sh_type == SECTION_TYPE_CREL)
        fatal("%s: an input has CREL relocations, which need lld 19 or later; name one in "
              "CLOISON_LLD",
              file->name);
    if (found.section >= file->sections.count)
        damaged(file);
    if (!(file->sections.items[found.section].header.sh_flags & SHF_ALLOC))
        return found;
    if (section->header.sh_type == SECTION_TYPE_CREL) {
        expand_crel(file, section, &found);
    } else if (section->header.sh_type == SHT_RELA) {
        const Elf_Data *data = elf_file_data(file, section);
        found.items = data->d_buf;
        found.count = data->d_size / sizeof *found.items;
    } else {
        unknown(file, section);
    }
    for (size_t i = 0; i < found.count; i++)
        if (ELF64_R_SYM(found.items[i].r_info) >= file->symbols.count)
            damaged(file);
    return found;
}
