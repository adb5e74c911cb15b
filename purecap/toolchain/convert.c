/*
 * Turns a file that stock lld has linked into a pure-capability one, in place: each marked slot's
 * integer relocation becomes the capability relocation that CHERI lld would have written.
 */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/purecap/elf_file.h"
#include "purecap/toolchain/slots.h"

#define C64_BIT 1

/* As slots.h describes it. */
struct slot {
    uint64_t address;
    uint32_t kind;
    int32_t offset;
};

static const char *path;
static struct elf_file file;
static const Elf64_Sym **symbols; /* The file's functions and variables, by address. */
static size_t symbol_count;

static const Elf64_Shdr *section_named(const char *name)
{
    const Elf64_Shdr *sections = (const void *)(file.bytes + file.header->e_shoff);
    const char *names = (const char *)file.bytes + sections[file.header->e_shstrndx].sh_offset;
    for (size_t i = 0; i < file.header->e_shnum; i++)
        if (strcmp(names + sections[i].sh_name, name) == 0)
            return &sections[i];
    return NULL;
}

/* The linker script leaves room after the last. */
static void set_tag(int64_t tag, uint64_t value)
{
    const Elf64_Dyn *entry = elf_tag(&file, tag, 0);
    *(Elf64_Dyn *)(entry ? entry : &file.dynamic.entries[file.dynamic.count++]) =
        (Elf64_Dyn){tag, {value}};
}

static int compare_addresses(const void *left, const void *right)
{
    const Elf64_Sym *a = *(const Elf64_Sym *const *)left, *b = *(const Elf64_Sym *const *)right;
    if (a->st_value != b->st_value)
        return a->st_value < b->st_value ? -1 : 1;
    return (a->st_size > b->st_size) - (a->st_size < b->st_size);
}

static void sort_symbols(void)
{
    symbols = calloc(file.all_symbols.count + 1, sizeof(const Elf64_Sym *));
    if (!symbols)
        err(1, "%s", path);
    for (size_t i = 0; i < file.all_symbols.count; i++) {
        const Elf64_Sym *symbol = &file.all_symbols.items[i];
        unsigned type = ELF64_ST_TYPE(symbol->st_info);
        if (symbol->st_shndx != SHN_UNDEF && symbol->st_shndx != SHN_ABS && type != STT_TLS &&
            (symbol->st_size || type == STT_OBJECT))
            symbols[symbol_count++] = symbol;
    }
    qsort(symbols, symbol_count, sizeof(const Elf64_Sym *), compare_addresses);
}

/* The symbol that a slot names: the largest of the last to start at or below its address. */
static const Elf64_Sym *symbol_at(uint64_t address)
{
    size_t below = 0;
    for (size_t count = symbol_count; count; count /= 2)
        if (symbols[below + count / 2]->st_value <= address)
            below += count-- / 2 + 1;
    if (below == 0 || address - symbols[below - 1]->st_value > symbols[below - 1]->st_size)
        errx(1, "%s: a pointer to 0x%lx is not to a symbol with a size", path, address);
    return symbols[below - 1];
}

/* What is only jumped to needs no trampoline within its compartment. */
static bool is_label(const Elf64_Rela *entry, uint64_t kind, const Elf64_Sym *function)
{
    return kind == SLOT_CALL || (uint64_t)entry->r_addend != function->st_value;
}

static bool is_constant(const Elf64_Sym *symbol)
{
    return elf_is_protected(&file, range_at(symbol->st_value, symbol->st_size));
}

static void set_type(Elf64_Rela *entry, uint32_t type)
{
    entry->r_info = ELF64_R_INFO(ELF64_R_SYM(entry->r_info), type);
}

/* In these two, `symbol` is NULL if the entry names one, which the loader will look up. */
static void convert_for_morello(Elf64_Rela *entry, uint64_t kind, const Elf64_Sym *symbol,
                                struct fragment *fragment)
{
    if (!symbol) {
        set_type(entry, kind == SLOT_CALL      ? R_MORELLO_JUMP_SLOT
                        : kind == SLOT_ADDRESS ? R_MORELLO_GLOB_DAT
                                               : R_MORELLO_CAPINIT);
        return;
    }
    if (elf_is_function(symbol)) {
        set_type(entry,
                 is_label(entry, kind, symbol) ? R_MORELLO_RELATIVE : R_MORELLO_FUNC_RELATIVE);
        *fragment = (struct fragment){0, file.image_size, FRAGMENT_CODE};
        entry->r_addend |= C64_BIT;
    } else {
        set_type(entry, R_MORELLO_RELATIVE);
        *fragment = (struct fragment){symbol->st_value, symbol->st_size,
                                      is_constant(symbol) ? FRAGMENT_CONSTANT : FRAGMENT_VARIABLE};
        entry->r_addend -= (int64_t)symbol->st_value;
    }
}

/* False if the entry has moved to __cap_relocs, where each slot has reserved room. */
static bool convert_for_riscv(Elf64_Rela *entry, uint64_t kind, const Elf64_Sym *symbol)
{
    static const Elf64_Shdr *table;
    if (!symbol) {
        set_type(entry, kind == SLOT_CALL ? R_RISCV_JUMP_SLOT : R_RISCV_CHERI_CAPABILITY);
        return true;
    }
    table = table ?: section_named("__cap_relocs");
    if (!table)
        errx(1, "%s: its slots have reserved no room in __cap_relocs", path);
    uint64_t used = elf_value(&file, DT_RISCV_CHERI_CAPRELOCSSZ);
    uint64_t flags = is_constant(symbol) ? CAP_RELOC_CONSTANT : 0;
    if (elf_is_function(symbol))
        flags = CAP_RELOC_FUNCTION | (is_label(entry, kind, symbol) ? CAP_RELOC_CODE : 0);
    *(struct cap_reloc *)(file.bytes + table->sh_offset + used) =
        (struct cap_reloc){entry->r_offset, symbol->st_value, entry->r_addend - symbol->st_value,
                           symbol->st_size, flags};
    set_tag(DT_RISCV_CHERI_CAPRELOCS, table->sh_addr);
    set_tag(DT_RISCV_CHERI_CAPRELOCSSZ, used + sizeof(struct cap_reloc));
    return false;
}

/* False if the entry is no longer needed. */
static bool convert(Elf64_Rela *entry)
{
    struct slot *slot = (struct slot *)elf_at(&file, entry->r_offset, sizeof *slot, sizeof *slot);
    if (!slot || slot->kind < SLOT_POINTER || slot->kind > SLOT_CALL)
        return true;
    uint32_t kind = slot->kind;
    const Elf64_Sym *symbol = ELF64_R_SYM(entry->r_info) ? NULL : symbol_at(entry->r_addend);
    entry->r_addend += slot->offset;
    *slot = (struct slot){0};
    if (file.abi == &riscv_abi)
        return convert_for_riscv(entry, kind, symbol);
    convert_for_morello(entry, kind, symbol, (struct fragment *)slot);
    return true;
}

static void convert_relocations(void)
{
    Elf64_Shdr *section = (Elf64_Shdr *)section_named(".rela.dyn");
    if (!section)
        return;
    Elf64_Rela *entries = (Elf64_Rela *)(file.bytes + section->sh_offset);
    size_t kept = 0;
    for (size_t i = 0; i < section->sh_size / sizeof *entries; i++)
        if (convert(&entries[i]))
            entries[kept++] = entries[i];
    section->sh_size = kept * sizeof *entries;
    set_tag(DT_RELASZ, section->sh_size);
    if (elf_tag(&file, DT_RELACOUNT, 0))
        set_tag(DT_RELACOUNT, 0);
}

static void mark_as_c64(const struct elf_symbols *table)
{
    for (size_t i = 0; i < table->count; i++)
        if (elf_is_function(&table->items[i]) && table->items[i].st_shndx != SHN_UNDEF)
            ((Elf64_Sym *)table->items)[i].st_value |= C64_BIT;
}

/* The reader wants the names of a split file's compartments, so their tags come before it. */
static void add_name_tags(void)
{
    const Elf64_Shdr *names = section_named(".c18nstrtab");
    if (!names)
        return;
    const Elf64_Shdr *dynamic = section_named(".dynamic");
    file.dynamic =
        dynamic_section_in((const void *)(file.bytes + dynamic->sh_offset), dynamic->sh_size);
    set_tag(DT_C18N_STRTAB, names->sh_addr);
    set_tag(DT_C18N_STRTABSZ, names->sh_size);
}

int main(int count, char **arguments)
{
    if (count != 2)
        errx(2, "usage: purecap-convert FILE");
    path = arguments[1];
    int fd = open(path, O_RDWR);
    off_t size = lseek(fd, 0, SEEK_END);
    Elf64_Ehdr *header = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (fd < 0 || header == MAP_FAILED)
        err(1, "%s", path);
    bool is_morello = header->e_machine == EM_AARCH64;
    header->e_flags |= EF_PURECAP | (is_morello ? 0 : EF_RISCV_CAP_MODE);
    file = (struct elf_file){.bytes = (const void *)header, .header = header};
    add_name_tags();
    const char *error =
        elf_open(&file, header, size, is_morello ? &morello_abi : &riscv_abi, malloc);
    if (error)
        errx(1, "%s: %s", path, error);
    sort_symbols();
    convert_relocations();
    if (is_morello) {
        mark_as_c64(&file.symbols);
        mark_as_c64(&file.all_symbols);
        header->e_entry |= header->e_entry ? C64_BIT : 0;
    }
    return 0;
}
