/*
 * Turns a file that stock lld has linked into a pure-capability one, in place: each marked slot's
 * integer relocation becomes the capability relocation that CHERI lld would have written.
 */
#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/purecap/elf_file.h"
#include "purecap/toolchain/slots.h"

#define C64_BIT 1

static const char *path;
static struct elf_file file;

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

static const Elf64_Sym *symbol_at(uint64_t address)
{
    for (size_t i = 0; i < file.all_symbols.count; i++) {
        const Elf64_Sym *symbol = &file.all_symbols.items[i];
        if (symbol->st_shndx != SHN_UNDEF && address - symbol->st_value < symbol->st_size)
            return symbol;
    }
    errx(1, "%s: a pointer to 0x%lx is not to a symbol with a size", path, address);
}

static bool is_constant(const Elf64_Sym *symbol)
{
    return elf_is_protected(&file, range_at(symbol->st_value, symbol->st_size));
}

static void set_type(Elf64_Rela *entry, uint32_t type)
{
    entry->r_info = ELF64_R_INFO(ELF64_R_SYM(entry->r_info), type);
}

static void convert_for_morello(Elf64_Rela *entry, uint64_t kind, struct fragment *fragment)
{
    if (ELF64_R_SYM(entry->r_info)) {
        set_type(entry, kind == SLOT_CALL      ? R_MORELLO_JUMP_SLOT
                        : kind == SLOT_ADDRESS ? R_MORELLO_GLOB_DAT
                                               : R_MORELLO_CAPINIT);
        return;
    }
    const Elf64_Sym *symbol = symbol_at(entry->r_addend);
    if (elf_is_function(symbol)) {
        set_type(entry, R_MORELLO_FUNC_RELATIVE);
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
static bool convert_for_riscv(Elf64_Rela *entry, uint64_t kind)
{
    if (ELF64_R_SYM(entry->r_info)) {
        set_type(entry, kind == SLOT_CALL ? R_RISCV_JUMP_SLOT : R_RISCV_CHERI_CAPABILITY);
        return true;
    }
    const Elf64_Shdr *table = section_named("__cap_relocs");
    const Elf64_Sym *symbol = symbol_at(entry->r_addend);
    uint64_t used = elf_value(&file, DT_RISCV_CHERI_CAPRELOCSSZ);
    uint64_t flags = elf_is_function(symbol) ? CAP_RELOC_FUNCTION
                     : is_constant(symbol)   ? CAP_RELOC_CONSTANT
                                             : 0;
    *(struct cap_reloc *)(file.bytes + table->sh_offset + used) =
        (struct cap_reloc){entry->r_offset, symbol->st_value, entry->r_addend - symbol->st_value,
                           symbol->st_size, flags};
    set_tag(DT_RISCV_CHERI_CAPRELOCS, table->sh_addr);
    set_tag(DT_RISCV_CHERI_CAPRELOCSSZ, used + sizeof(struct cap_reloc));
    return false;
}

static void convert_relocations(void)
{
    Elf64_Shdr *section = (Elf64_Shdr *)section_named(".rela.dyn");
    if (!section)
        return;
    Elf64_Rela *entries = (Elf64_Rela *)(file.bytes + section->sh_offset);
    size_t kept = 0;
    for (size_t i = 0; i < section->sh_size / sizeof *entries; i++) {
        uint64_t *slot = (uint64_t *)elf_at(&file, entries[i].r_offset, 2 * sizeof *slot, 16);
        uint64_t kind = slot ? slot[1] : 0;
        bool stays = true;
        if (kind >= SLOT_POINTER && kind <= SLOT_CALL) {
            slot[0] = slot[1] = 0;
            if (file.abi == &morello_abi)
                convert_for_morello(&entries[i], kind, (struct fragment *)slot);
            else
                stays = convert_for_riscv(&entries[i], kind);
        }
        if (stays)
            entries[kept++] = entries[i];
    }
    section->sh_size = kept * sizeof *entries;
    set_tag(DT_RELASZ, section->sh_size);
    if (elf_tag(&file, DT_RELACOUNT, 0))
        set_tag(DT_RELACOUNT, 0);
}

static void mark_as_c64(const struct elf_symbols *symbols)
{
    for (size_t i = 0; i < symbols->count; i++)
        if (elf_is_function(&symbols->items[i]) && symbols->items[i].st_shndx != SHN_UNDEF)
            ((Elf64_Sym *)symbols->items)[i].st_value |= C64_BIT;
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
    const char *error = elf_open(&file, header, size, is_morello ? &morello_abi : &riscv_abi);
    if (error)
        errx(1, "%s: %s", path, error);
    convert_relocations();
    if (is_morello) {
        mark_as_c64(&file.symbols);
        mark_as_c64(&file.all_symbols);
        header->e_entry |= header->e_entry ? C64_BIT : 0;
    }
    return 0;
}
