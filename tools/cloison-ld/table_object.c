/* The object that carries the bulk of the table into the final run. */
#include "tools/cloison-ld/files.h"
#include "tools/cloison-ld/report.h"
#include "tools/cloison-ld/table.h"

#define PROPERTY_SECTION ".note.gnu.property"

/* An output keeps its CET marks only if every input has them, and this one has no code. */
static const struct {
    Elf64_Nhdr header;
    char owner[4];
    uint32_t type, size, features, padding;
} property = {{sizeof property.owner, 4 * sizeof(uint32_t), NT_GNU_PROPERTY_TYPE_0},
              "GNU",
              GNU_PROPERTY_X86_FEATURE_1_AND,
              sizeof(uint32_t),
              GNU_PROPERTY_X86_FEATURE_1_IBT | GNU_PROPERTY_X86_FEATURE_1_SHSTK,
              0};

static const struct section_names {
    char none, names[sizeof ".shstrtab"];
    char tail[sizeof TABLE_TAIL_SECTION], property[sizeof PROPERTY_SECTION];
} names = {0, ".shstrtab", TABLE_TAIL_SECTION, PROPERTY_SECTION};

static _Noreturn void fail(void)
{
    fatal("cannot write %s: %s", scratch_path(SCRATCH_TABLE), elf_errmsg(-1));
}

static size_t add_section(Elf *elf, Elf64_Shdr header, const void *bytes, size_t size)
{
    Elf_Scn *section = elf_newscn(elf);
    Elf_Data *data = elf_newdata(section);
    if (!data || !gelf_update_shdr(section, &header))
        fail();
    data->d_buf = (void *)bytes;
    data->d_size = size;
    data->d_align = header.sh_addralign;
    return elf_ndxscn(section);
}

static void add_note(Elf *elf, uint32_t name, size_t alignment, const void *bytes, size_t size)
{
    Elf64_Shdr header = {name, SHT_NOTE, SHF_ALLOC, .sh_addralign = alignment};
    add_section(elf, header, bytes, size);
}

void table_write_tail(const struct table *table)
{
    const char *path = scratch_path(SCRATCH_TABLE);
    FILE *file = start_writing(path);
    Elf *elf = elf_begin(fileno(file), ELF_C_WRITE, NULL);
    Elf64_Ehdr *header = elf64_newehdr(elf);
    if (!header)
        fail();
    header->e_ident[EI_DATA] = ELFDATA2LSB;
    header->e_type = ET_REL;
    header->e_machine = EM_X86_64;
    header->e_version = EV_CURRENT;
    add_note(elf, offsetof(struct section_names, tail), sizeof(uint32_t),
             table->bytes.items + table->head_size, table->bytes.count - table->head_size);
    add_note(elf, offsetof(struct section_names, property), sizeof(uint64_t), &property,
             sizeof property);
    Elf64_Shdr strings = {offsetof(struct section_names, names), SHT_STRTAB, .sh_addralign = 1};
    header->e_shstrndx = (Elf64_Half)add_section(elf, strings, &names, sizeof names);
    if (elf_update(elf, ELF_C_WRITE) < 0)
        fail();
    elf_end(elf);
    finish_writing(file, path);
}
