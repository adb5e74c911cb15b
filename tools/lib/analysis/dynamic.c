/* Reads what an object's dynamic section points at. */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/purecap/target.h"
#include "tools/lib/analysis/arch.h"
#include "tools/lib/analysis/object.h"

/* Older <elf.h> lacks the packed relative relocations. */
enum {
    TAG_RELR_SIZE = 35,
    TAG_RELR = 36,
};

const char *object_dynamic_string(const struct elf_object *object, uint64_t offset)
{
    if (offset >= object->strings_size ||
        !memchr(object->strings + offset, '\0', object->strings_size - offset))
        object_reject(object, "a name lies outside its string table");
    return object->strings + offset;
}

static const void *table_at(const void *object, uint64_t link_address, uint64_t size)
{
    return object_table(object, link_address, size);
}

struct dynamic_reader object_dynamic_reader(const struct elf_object *object)
{
    return (struct dynamic_reader){&object->dynamic, object, table_at};
}

static uint64_t value_of(const struct elf_object *object, int64_t tag)
{
    return dynamic_value(&object->dynamic, tag);
}

static size_t count_hashed_symbols(const struct elf_object *object)
{
    struct dynamic_reader reader = object_dynamic_reader(object);
    return dynamic_symbol_count(&reader, value_of(object, DT_GNU_HASH) ? DT_GNU_HASH : DT_HASH);
}

static const Elf64_Rela *relocation_table(const struct elf_object *object, int64_t tag,
                                          size_t *count)
{
    uint64_t size = value_of(object, tag == DT_RELA ? DT_RELASZ : DT_PLTRELSZ);
    *count = size / sizeof(Elf64_Rela);
    return object_table(object, value_of(object, tag), size);
}

/* An object that exports nothing has an empty hash table, so the relocations count too. */
static size_t count_symbols(const struct elf_object *object)
{
    static const int64_t tags[] = {DT_RELA, DT_JMPREL};
    size_t symbols = count_hashed_symbols(object), count;
    for (size_t t = 0; t < 2; t++) {
        const Elf64_Rela *table = relocation_table(object, tags[t], &count);
        for (size_t i = 0; i < count; i++)
            if (ELF64_R_SYM(table[i].r_info) >= symbols)
                symbols = ELF64_R_SYM(table[i].r_info) + 1;
    }
    return symbols;
}

static void read_symbols(struct elf_object *object)
{
    size_t count = count_symbols(object);
    const Elf64_Sym *table =
        object_table(object, value_of(object, DT_SYMTAB), count * sizeof *table);
    object->symbol_table = table;
    for (size_t i = 0; i < count; i++) {
        uint8_t type = ELF64_ST_TYPE(table[i].st_info);
        bool placed = table[i].st_value && type != STT_TLS && table[i].st_shndx != SHN_ABS;
        list_add(&object->dynamic_symbols,
                 {.address = placed ? object_address(object, table[i].st_value) : NO_ADDRESS,
                  .size = (uint32_t)table[i].st_size,
                  .type = type,
                  .defined = table[i].st_shndx != SHN_UNDEF,
                  .dynamic = true,
                  .weak = ELF64_ST_BIND(table[i].st_info) == STB_WEAK,
                  .name = object_dynamic_string(object, table[i].st_name)});
    }
}

static bool is_c_runtimes_version(const char *name)
{
    return text_after(name, "GLIBC_2") || text_after(name, "GLIBCXX_") ||
           text_after(name, "CXXABI_") || text_after(name, "GCC_");
}

static void describe_runtimes_import(struct symbol *symbol)
{
    static const char *const endless[] = {
        "abort",       "exit",          "_exit",          "__stack_chk_fail", "__assert_fail",
        "__cxa_throw", "__cxa_rethrow", "_Unwind_Resume", "longjmp",          "__longjmp_chk"};
    const char *name = symbol->name;
    symbol->is_from_c_runtime = true;
    /* The profiler's hooks keep the arguments, and vector functions have their own convention. */
    symbol->has_usual_convention =
        !strstr(name, "mcount") && !strstr(name, "fentry") && !text_after(name, "_ZGV");
    symbol->never_returns = text_after(name, "_ZSt") && strstr(name, "__throw_");
    for (size_t i = 0; i < COUNT_OF(endless); i++)
        symbol->never_returns |= strcmp(endless[i], name) == 0;
}

static void read_versions(struct elf_object *object)
{
    struct dynamic_reader reader = object_dynamic_reader(object);
    if (!value_of(object, DT_VERSYM))
        return;
    bool *is_c_runtimes = allocate_zeroed(VERSION_HIDDEN);
    struct symbol_version version;
    for (struct version_walk walk = {.tag = DT_VERNEED};
         dynamic_next_version(&reader, &walk, &version);)
        is_c_runtimes[version.number % VERSION_HIDDEN] =
            is_c_runtimes_version(object_dynamic_string(object, version.name));
    size_t count = object->dynamic_symbols.count;
    const Elf64_Versym *numbers =
        object_table(object, value_of(object, DT_VERSYM), count * sizeof *numbers);
    for (size_t i = 0; i < count; i++) {
        if (is_c_runtimes[numbers[i] % VERSION_HIDDEN])
            describe_runtimes_import(&object->dynamic_symbols.items[i]);
        object->dynamic_symbols.items[i].is_old_version = numbers[i] & VERSION_HIDDEN;
    }
    free(is_c_runtimes);
}

static void read_relocations(struct elf_object *object, int64_t tag)
{
    size_t count;
    const Elf64_Rela *table = relocation_table(object, tag, &count);
    for (size_t i = 0; i < count; i++) {
        size_t index = ELF64_R_SYM(table[i].r_info);
        struct symbol *symbol = index ? &object->dynamic_symbols.items[index] : NULL;
        enum relocation_kind kind = is_pure_capability(object->header)
                                        ? RELOCATION_OTHER
                                        : arch_relocation_kind(ELF64_R_TYPE(table[i].r_info));
        uint64_t target = (uint64_t)table[i].r_addend;
        bool here = !symbol || (symbol->defined && symbol->address != NO_ADDRESS);
        if (symbol)
            target += object->base + symbol->address;
        bool is_address = kind != RELOCATION_OTHER && kind != RELOCATION_STATIC_TLS;
        list_add(&object->relocations,
                 {object_address(object, table[i].r_offset),
                  here && is_address ? object_address(object, target) : NO_ADDRESS, kind,
                  tag == DT_JMPREL, symbol});
    }
}

static uint32_t stored_address(const struct elf_object *object, uint64_t link_address)
{
    uint64_t value;
    memcpy(&value, object_table(object, link_address, sizeof value), sizeof value);
    return object_address(object, value);
}

static void add_relative(struct elf_object *object, uint64_t place)
{
    list_add(&object->relocations, {object_address(object, place), stored_address(object, place),
                                    RELOCATION_POINTER, false, NULL});
}

/* An even word is a place; an odd one is a bitmap over the 63 words that follow. */
static void read_packed_relocations(struct elf_object *object)
{
    uint64_t size = value_of(object, TAG_RELR_SIZE), next = 0;
    const uint64_t *words = object_table(object, value_of(object, TAG_RELR), size);
    for (size_t i = 0; i < size / sizeof *words; i++) {
        if (!(words[i] & 1)) {
            add_relative(object, words[i]);
            next = words[i] + sizeof *words;
            continue;
        }
        for (unsigned bit = 1; bit < 64; bit++, next += sizeof *words)
            if (words[i] >> bit & 1)
                add_relative(object, next);
    }
}

static void read_initializers(struct elf_object *object, int64_t tag, int64_t size_tag)
{
    uint64_t start = value_of(object, tag), end = start + value_of(object, size_tag);
    for (uint64_t slot = start; slot < end; slot += sizeof(uint64_t)) {
        const struct relocation *relocation =
            object_relocation_at(object, object_address(object, slot));
        list_add(&object->initializers,
                 relocation ? relocation->target : stored_address(object, slot));
    }
}

void object_read_dynamic(struct elf_object *object)
{
    const Elf64_Phdr *segment = object_segment(object, PT_DYNAMIC);
    if (!segment)
        object_reject(object, "it has no dynamic section");
    object->dynamic = dynamic_section_in(object_table(object, segment->p_vaddr, segment->p_filesz),
                                         segment->p_filesz);
    object->strings_size = value_of(object, DT_STRSZ);
    object->strings = object_table(object, value_of(object, DT_STRTAB), object->strings_size);

    read_symbols(object);
    read_versions(object);
    read_relocations(object, DT_RELA);
    read_relocations(object, DT_JMPREL);
    read_packed_relocations(object);
    list_sort(&object->relocations);
    list_each (symbol, &object->dynamic_symbols) {
        const struct relocation *copy = object_relocation_at(object, symbol->address);
        symbol->copied = symbol->defined && copy && copy->kind == RELOCATION_COPY;
    }

    for (size_t i = 0; i < object->dynamic.count; i++) {
        const Elf64_Dyn *entry = &object->dynamic.entries[i];
        if (entry->d_tag == DT_SONAME)
            object->soname = object_dynamic_string(object, entry->d_un.d_val);
        else if (entry->d_tag == DT_NEEDED)
            list_add(&object->needed, object_dynamic_string(object, entry->d_un.d_val));
        else if (entry->d_tag == DT_RPATH)
            object->rpath = object_dynamic_string(object, entry->d_un.d_val);
        else if (entry->d_tag == DT_RUNPATH)
            object->runpath = object_dynamic_string(object, entry->d_un.d_val);
        else if (entry->d_tag == DT_INIT || entry->d_tag == DT_FINI)
            list_add(&object->initializers, object_address(object, entry->d_un.d_ptr));
    }
    read_initializers(object, DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ);
    read_initializers(object, DT_INIT_ARRAY, DT_INIT_ARRAYSZ);
    read_initializers(object, DT_FINI_ARRAY, DT_FINI_ARRAYSZ);
}
