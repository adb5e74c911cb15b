#include "tools/lib/analysis/thread_locals.h"

#include "base/sys.h"
#include "policy/files/functions.h"

static bool needs_loaders_copy(const struct elf_object *object)
{
    /* The C++ runtime exports a few, but each is set and used within one call. */
    list_each (symbol, &object->dynamic_symbols)
        if (symbol->type == STT_TLS && symbol->defined && !function_table_covers(object->soname))
            return true;
    /* The runtime is told only of the PLT's slots, and so can bind no others. */
    list_each (relocation, &object->relocations)
        if (relocation->symbol && !relocation->is_announced &&
            strcmp(relocation->symbol->name, TLS_FUNCTION_NAME) == 0)
            return true;
    return object->embedded.compartment_count > 1;
}

/* Returns false if the table has a way to the object's variables that is not __tls_get_addr. */
static bool find_module(const struct elf_object *object, int64_t tag, int64_t size_tag,
                        uint32_t *module)
{
    size_t size = dynamic_value(&object->dynamic, size_tag);
    const Elf64_Rela *table =
        size ? object_table(object, dynamic_value(&object->dynamic, tag), size) : NULL;
    for (size_t i = 0; i < size / sizeof *table; i++) {
        size_t symbol = ELF64_R_SYM(table[i].r_info), type = ELF64_R_TYPE(table[i].r_info);
        uint32_t address = object_address(object, table[i].r_offset);
        if (symbol && (symbol >= object->dynamic_symbols.count ||
                       !object->dynamic_symbols.items[symbol].defined))
            continue;
        if (type == R_X86_64_TPOFF64 || type == R_X86_64_TLSDESC)
            return false;
        if (type == R_X86_64_DTPMOD64 && address != NO_ADDRESS && !(symbol && *module))
            *module = address;
    }
    return true;
}

struct plan_tls thread_locals_for_cage(const struct elf_object *object)
{
    const Elf64_Phdr *tls = object_segment(object, PT_TLS);
    uint32_t module = 0, image = tls ? object_address(object, tls->p_vaddr) : NO_ADDRESS;
    if (image == NO_ADDRESS || tls->p_align > PAGE_BYTES || tls->p_memsz > INT32_MAX ||
        tls->p_filesz > tls->p_memsz || tls->p_filesz > object->size - image ||
        (tls->p_align && tls->p_vaddr % tls->p_align) || needs_loaders_copy(object) ||
        !find_module(object, DT_RELA, DT_RELASZ, &module) ||
        !find_module(object, DT_JMPREL, DT_PLTRELSZ, &module))
        return (struct plan_tls){0};
    return (struct plan_tls){module, image, (uint32_t)tls->p_filesz, (uint32_t)tls->p_memsz};
}
