#include "tools/lib/analysis/thread_locals.h"

#include "base/sys.h"
#include "policy/files/functions.h"

static bool needs_loaders_copy(const struct elf_object *object)
{
    /* The C++ runtime exports a few, but each is set and used within one call. */
    list_each (symbol, &object->dynamic_symbols)
        if (symbol->type == STT_TLS && symbol->defined && !function_table_covers(object->soname))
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

static bool is_read_only(const struct elf_object *object, uint64_t link_address)
{
    for (const Elf64_Phdr *each = object->segments; each < object->segments + object->segment_count;
         each++)
        if (each->p_type == PT_LOAD && link_address - each->p_vaddr < each->p_filesz)
            return !(each->p_flags & PF_W);
    return false;
}

/*
 * Finds the relocation by which code that was built with -fno-plt calls __tls_get_addr. Returns
 * false if the object takes that function in a way that the plan cannot change.
 */
static bool find_slot(const struct elf_object *object, const Elf64_Rela **slot)
{
    uint64_t start = dynamic_value(&object->dynamic, DT_RELA);
    size_t size = dynamic_value(&object->dynamic, DT_RELASZ);
    const Elf64_Rela *table = size ? object_table(object, start, size) : NULL;
    *slot = NULL;
    for (size_t i = 0; i < size / sizeof *table; i++) {
        size_t symbol = ELF64_R_SYM(table[i].r_info), type = ELF64_R_TYPE(table[i].r_info);
        if (!symbol || symbol >= object->dynamic_symbols.count || type == R_X86_64_JUMP_SLOT ||
            strcmp(object->dynamic_symbols.items[symbol].name, TLS_FUNCTION_NAME) != 0)
            continue;
        if (*slot || type != R_X86_64_GLOB_DAT || !is_read_only(object, start))
            return false;
        *slot = &table[i];
    }
    return true;
}

void thread_locals_announce(const struct elf_object *object, struct rewrite *rewrite)
{
    const Elf64_Rela *slot;
    if (!find_slot(object, &slot) || !slot)
        return;
    Elf64_Rela changed = *slot;
    changed.r_info = ELF64_R_INFO(ELF64_R_SYM(slot->r_info), R_X86_64_JUMP_SLOT);
    memcpy(rewrite->file + ((const uint8_t *)slot - object->file), &changed, sizeof changed);
    uint64_t start = dynamic_value(&object->dynamic, DT_RELA);
    uint32_t address =
        object_address(object, start) +
        (uint32_t)((const char *)slot - (const char *)object_table(object, start, 1));
    list_add(&rewrite->patched, {address, address + sizeof changed});
}

struct plan_tls thread_locals_for_cage(const struct elf_object *object)
{
    const Elf64_Rela *slot;
    const Elf64_Phdr *tls = object_segment(object, PT_TLS);
    uint32_t module = 0, image = tls ? object_address(object, tls->p_vaddr) : NO_ADDRESS;
    if (image == NO_ADDRESS || tls->p_align > PAGE_BYTES || tls->p_memsz > INT32_MAX ||
        tls->p_filesz > tls->p_memsz || tls->p_filesz > object->size - image ||
        (tls->p_align && tls->p_vaddr % tls->p_align) || needs_loaders_copy(object) ||
        !find_module(object, DT_RELA, DT_RELASZ, &module) ||
        !find_module(object, DT_JMPREL, DT_PLTRELSZ, &module) || !find_slot(object, &slot))
        return (struct plan_tls){0};
    return (struct plan_tls){module, image, (uint32_t)tls->p_filesz, (uint32_t)tls->p_memsz};
}
