#include "rtld/purecap/symbols.h"

#include <string.h>

#include "base/hash.h"
#include "base/numbers.h"
#include "base/text.h"
#include "rtld/purecap/memory.h"

static bool is_defined(const Elf64_Sym *symbol)
{
    return symbol->st_shndx != SHN_UNDEF;
}

static bool is_exported(const Elf64_Sym *symbol)
{
    unsigned visibility = ELF64_ST_VISIBILITY(symbol->st_other);
    return is_defined(symbol) && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL &&
           (visibility == STV_DEFAULT || visibility == STV_PROTECTED);
}

static uint64_t hash_name(const char *name)
{
    return hash_bytes(HASH_START, name, strlen(name));
}

/* The file's own hash table is not trusted to end its chains. */
void symbols_index(struct object *object)
{
    const struct elf_symbols *symbols = &object->file.symbols;
    object->buckets = memory_array(uint32_t, symbols->count);
    object->chains = memory_array(uint32_t, symbols->count);
    for (size_t i = symbols->count - 1; i > 0; i--) {
        if (!is_exported(&symbols->items[i]))
            continue;
        uint64_t hash = hash_name(elf_symbol_name(symbols, &symbols->items[i]));
        object->chains[i] = object->buckets[hash % symbols->count];
        object->buckets[hash % symbols->count] = i;
    }
}

static bool has_version(const struct elf_file *file, size_t index, const char *wanted)
{
    const char *version = elf_symbol_version(file, index);
    return wanted && version ? strcmp(wanted, version) == 0 : !elf_is_old_version(file, index);
}

struct definition symbols_find(const struct object *user, size_t index)
{
    const Elf64_Sym *reference = &user->file.symbols.items[index];
    if (index == STN_UNDEF)
        return (struct definition){0};
    if (is_defined(reference) &&
        (!is_exported(reference) || ELF64_ST_VISIBILITY(reference->st_other) == STV_PROTECTED))
        return (struct definition){user, reference};
    const char *name = elf_symbol_name(&user->file.symbols, reference);
    const char *version = elf_symbol_version(&user->file, index);
    uint64_t hash = hash_name(name);
    for (const struct object *object = objects; object < objects + object_count; object++) {
        const struct elf_symbols *symbols = &object->file.symbols;
        for (size_t i = object->buckets[hash % symbols->count]; i; i = object->chains[i])
            if (strcmp(elf_symbol_name(symbols, &symbols->items[i]), name) == 0 &&
                has_version(&object->file, i, version))
                return (struct definition){object, &symbols->items[i]};
    }
    return (struct definition){0};
}

/* It has the dynamic symbols too. */
static const struct elf_symbols *fullest_table(const struct object *object)
{
    return object->file.all_symbols.count ? &object->file.all_symbols : &object->file.symbols;
}

size_t symbols_add_names(const struct object *object, uint64_t address, bool is_function,
                         const char *names[MOST_ALIASES], size_t count)
{
    const struct elf_symbols *tables[] = {&object->file.symbols, &object->file.all_symbols};
    /* An exported symbol goes by its exported names alone, whether or not the file is stripped. */
    for (size_t table = 0; table < COUNT_OF(tables) && (table == 0 || count == 0); table++) {
        const struct elf_symbols *symbols = tables[table];
        for (size_t i = 0; i < symbols->count && count < MOST_ALIASES; i++) {
            const Elf64_Sym *symbol = &symbols->items[i];
            if (symbol->st_value == address && is_defined(symbol) &&
                (is_function ? elf_is_function(symbol)
                             : ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT))
                names[count++] = elf_symbol_name(symbols, symbol);
        }
    }
    return count;
}

const char *symbols_describe(uint64_t address, char text[LABEL_BYTES])
{
    const struct part *part = part_at(address);
    text_format(text, LABEL_BYTES, "0x%lx", address);
    if (!part)
        return text;
    address -= part->object->base;
    text_format(text, LABEL_BYTES, "%s+0x%lx", part->object->name, address);
    const struct elf_symbols *symbols = fullest_table(part->object);
    for (const Elf64_Sym *symbol = symbols->items; symbol < symbols->items + symbols->count;
         symbol++) {
        /* On Morello the lowest bit chooses the instruction set. */
        uint64_t offset = align_down(address, 2) - align_down(symbol->st_value, 2);
        if (is_defined(symbol) && elf_is_function(symbol) && offset < symbol->st_size)
            text_format(text, LABEL_BYTES, offset ? "%s+0x%lx" : "%s",
                        elf_symbol_name(symbols, symbol), offset);
    }
    return text;
}
