#include "tools/cloison-ld/elf_file.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "formats/dynamic.h"
#include "policy/files/memory.h"
#include "tools/cloison-ld/names.h"
#include "tools/cloison-ld/report.h"

static _Noreturn void damaged(const struct elf_file *file, const char *part)
{
    fatal("%s: cannot read its %s", file->name, part);
}

Elf *elf_open(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    /* A link may have more inputs than a process has descriptors. */
    if (elf)
        elf_cntl(elf, ELF_C_FDREAD);
    close(descriptor);
    return elf;
}

const Elf_Data *elf_file_data(const struct elf_file *file, const struct elf_section *section)
{
    const Elf_Data *data = elf_getdata(section->handle, NULL);
    if (!data)
        damaged(file, policy_format("section %s", section->name));
    return data;
}

static void read_sections(struct elf_file *file)
{
    size_t count, names;
    if (elf_getshdrnum(file->elf, &count) != 0 || elf_getshdrstrndx(file->elf, &names) != 0)
        damaged(file, "section headers");
    for (size_t i = 0; i < count; i++) {
        struct elf_section section = {.handle = elf_getscn(file->elf, i)};
        if (!gelf_getshdr(section.handle, &section.header) ||
            !(section.name = elf_strptr(file->elf, names, section.header.sh_name)))
            damaged(file, "section headers");
        list_add(&file->sections, section);
    }
}

static const struct elf_section *section_of_type(const struct elf_file *file, uint32_t type)
{
    list_each (section, &file->sections)
        if (section->header.sh_type == type)
            return section;
    return NULL;
}

static void remove_version(struct elf_symbol *symbol)
{
    const char *version = strchr(symbol->name, '@');
    if (!version || symbol->type == STT_FILE)
        return;
    symbol->is_old_version = version[1] != '@';
    symbol->name = policy_format("%.*s", (int)(version - symbol->name), symbol->name);
}

static void read_symbols(struct elf_file *file, uint32_t type, symbol_list *symbols)
{
    const struct elf_section *table = section_of_type(file, type);
    const struct elf_section *large = section_of_type(file, SHT_SYMTAB_SHNDX);
    if (!table)
        return;
    Elf_Data *data = (Elf_Data *)elf_file_data(file, table);
    Elf_Data *indexes = large && type == SHT_SYMTAB ? (Elf_Data *)elf_file_data(file, large) : NULL;
    for (size_t i = 0; i < data->d_size / sizeof(Elf64_Sym); i++) {
        GElf_Sym raw;
        Elf32_Word section = 0;
        if (!gelf_getsymshndx(data, indexes, (int)i, &raw, &section))
            damaged(file, "symbols");
        if (raw.st_shndx != SHN_XINDEX)
            section = raw.st_shndx < SHN_LORESERVE ? raw.st_shndx : 0;
        struct elf_symbol symbol = {.name =
                                        elf_strptr(file->elf, table->header.sh_link, raw.st_name),
                                    .value = raw.st_value,
                                    .size = raw.st_size,
                                    .section = section,
                                    .type = GELF_ST_TYPE(raw.st_info),
                                    .binding = GELF_ST_BIND(raw.st_info),
                                    .visibility = GELF_ST_VISIBILITY(raw.st_other),
                                    .is_defined = raw.st_shndx != SHN_UNDEF,
                                    .is_common = raw.st_shndx == SHN_COMMON};
        if (!symbol.name || section >= file->sections.count)
            damaged(file, "symbols");
        remove_version(&symbol);
        list_add(symbols, symbol);
    }
}

static void read_dynamic(struct elf_file *file)
{
    const struct elf_section *section = section_of_type(file, SHT_DYNAMIC);
    if (!section)
        return;
    const Elf_Data *data = elf_file_data(file, section);
    struct dynamic_section dynamic = dynamic_section_in(data->d_buf, data->d_size);
    const Elf64_Dyn *soname; /* The last counts, as it does for the loader. */
    for (size_t i = 0; (soname = dynamic_entry(&dynamic, DT_SONAME, i)); i++)
        file->soname = elf_strptr(file->elf, section->header.sh_link, soname->d_un.d_val);
    file->is_pie = dynamic_value(&dynamic, DT_FLAGS_1) & DF_1_PIE;
}

bool elf_file_has_interpreter(const struct elf_file *file)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            return true;
    return false;
}

void elf_file_read(struct elf_file *file, Elf *elf, const char *name)
{
    *file = (struct elf_file){.name = name, .elf = elf};
    if (!gelf_getehdr(elf, &file->header) || file->header.e_machine != EM_X86_64 ||
        gelf_getclass(elf) != ELFCLASS64)
        fatal("%s is not a 64-bit x86-64 ELF file", name);
    read_sections(file);
    read_symbols(file, SHT_SYMTAB, &file->symbols);
    read_symbols(file, SHT_DYNSYM, &file->dynamic_symbols);
    read_dynamic(file);
}

bool symbol_is_named(const struct elf_symbol *symbol)
{
    return *symbol->name && symbol->type != STT_FILE && symbol->type != STT_SECTION &&
           !text_after(symbol->name, ".L");
}

bool symbol_is_cold_part(const struct elf_symbol *symbol)
{
    return symbol->type == STT_FUNC && NAME_MATCHES(symbol->name, "*.cold", "*.cold.*");
}

bool section_only_describes(const struct elf_section *section)
{
    return section->header.sh_type == SHT_NOTE ||
           NAME_MATCHES(section->name, ".eh_frame*", ".gcc_except_table*", ".sframe",
                        "__patchable_function_entries", "__mcount_loc", ".stapsdt.base");
}
