/* Prints a file's compartment table, and the owner of each of its symbols, one fact to a line. */
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <stdio.h>

#include "formats/embed/reader.h"

static const char *owner_name(const struct embed_view *view, uint32_t owner)
{
    if (owner == EMBED_SHARED || owner == EMBED_IMPORT)
        return owner == EMBED_SHARED ? "shared" : "import";
    return owner == EMBED_DEFAULT ? "default" : embed_compartment_name(view, owner);
}

static void print_table(const struct embed_view *view)
{
    static const char *const kinds[] = {"code", "rodata", "relro", "data", "bss"};
    for (uint32_t i = 1; i < view->compartment_count; i++)
        printf("compartment %s\n", owner_name(view, i));
    for (size_t i = 0; i < view->range_count; i++) {
        const struct embed_range *range = &view->ranges[i];
        printf("range %s %s %" PRIu64 " %" PRIu64 "\n", owner_name(view, range->compartment),
               kinds[range->kind], range->address, range->size);
    }
    for (size_t i = 0; i < view->function_count; i++) {
        const struct embed_function *function = &view->functions[i];
        const char *name = embed_string(view, function->name);
        printf("function %s %s%s%s%s\n", name, owner_name(view, function->compartment),
               function->flags & EMBED_ENTRY ? " entry" : "",
               function->flags & EMBED_ADDRESS_TAKEN ? " taken" : "",
               function->flags & EMBED_SAME_OBJECT ? " same-object" : "");
        printf("address %s %" PRIu64 "\n", name, function->address);
    }
    for (size_t i = 0; i < view->reference_count; i++) {
        const struct embed_reference *reference = &view->references[i];
        printf("reference %s %s %s %s\n", owner_name(view, reference->from),
               reference->kind == EMBED_TO_FUNCTION ? "executes" : "accesses",
               owner_name(view, reference->to), embed_string(view, reference->symbol));
    }
}

static void print_symbols(Elf *elf, const struct embed_view *view)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
            continue;
        for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++)
            if (symbol.st_shndx != SHN_UNDEF)
                printf("symbol %s %s %" PRIu64 "\n",
                       elf_strptr(elf, header.sh_link, symbol.st_name),
                       owner_name(view, embed_owner(view, symbol.st_value)), symbol.st_value);
    }
}

int main(int argc, char **argv)
{
    elf_version(EV_CURRENT);
    Elf *elf = argc == 2 ? elf_begin(open(argv[1], O_RDONLY), ELF_C_READ, NULL) : NULL;
    struct embed_view view;
    const char *problem = "cannot read the file";
    if (!elf || embed_read(elf, &view, &problem) != EMBED_FOUND) {
        fprintf(stderr, "dump: %s\n", problem ?: "there is no compartment table");
        return 1;
    }
    print_table(&view);
    print_symbols(elf, &view);
    embed_release(&view);
    return 0;
}
