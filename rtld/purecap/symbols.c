#include "rtld/purecap/symbols.h"

#include <string.h>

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

/* Of all objects. The files' own hash tables are not trusted to end their chains. */
static struct definition *exports;
static struct lookup by_name;

/* Numbered from 1: the dynamic symbols, and then all symbols. */
static const Elf64_Sym *numbered(const struct elf_file *file, size_t number)
{
    size_t index = number - 1, dynamic = file->symbols.count;
    return index < dynamic ? &file->symbols.items[index]
                           : &file->all_symbols.items[index - dynamic];
}

static bool is_dynamic(const struct elf_file *file, size_t number)
{
    return number <= file->symbols.count;
}

static const char *name_of(const struct elf_file *file, size_t number)
{
    return elf_symbol_name(is_dynamic(file, number) ? &file->symbols : &file->all_symbols,
                           numbered(file, number));
}

static bool is_variable(const Elf64_Sym *symbol)
{
    return ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT;
}

/* Both indexes are filled backwards, so that a search meets the first symbol first. */
static void index_addresses(struct object *object)
{
    size_t count = object->file.symbols.count + object->file.all_symbols.count;
    struct lookup by_address = lookup_new(count);
    for (size_t number = count; number > 0; number--) {
        const Elf64_Sym *symbol = numbered(&object->file, number);
        if ((is_variable(symbol) || elf_is_function(symbol)) && is_defined(symbol))
            lookup_add(&by_address, symbol->st_value, number);
    }
    object->by_address = by_address;
}

static void index_names(void)
{
    size_t most = 0, count = 0;
    for (size_t i = 0; i < object_count; i++)
        most += objects[i].file.symbols.count;
    exports = memory_array(struct definition, most + 1);
    by_name = lookup_new(most);
    for (const struct object *object = objects + object_count; object-- > objects;) {
        const struct elf_symbols *symbols = &object->file.symbols;
        for (const Elf64_Sym *symbol = symbols->items + symbols->count;
             --symbol > symbols->items;) {
            if (!is_exported(symbol))
                continue;
            exports[++count] = (struct definition){object, symbol};
            lookup_add(&by_name, lookup_key(elf_symbol_name(symbols, symbol)), count);
        }
    }
}

static bool has_version(const struct elf_file *file, size_t index, const char *wanted)
{
    const char *version = elf_symbol_version(file, index);
    return wanted && version ? strcmp(wanted, version) == 0 : !elf_is_old_version(file, index);
}

static struct definition find(const struct object *user, size_t index)
{
    const Elf64_Sym *reference = &user->file.symbols.items[index];
    if (is_defined(reference) &&
        (!is_exported(reference) || ELF64_ST_VISIBILITY(reference->st_other) == STV_PROTECTED))
        return (struct definition){user, reference};
    const char *name = elf_symbol_name(&user->file.symbols, reference);
    const char *version = elf_symbol_version(&user->file, index);
    lookup_each (number, &by_name, lookup_key(name)) {
        const struct elf_file *file = &exports[number].object->file;
        const Elf64_Sym *symbol = exports[number].symbol;
        if (strcmp(elf_symbol_name(&file->symbols, symbol), name) == 0 &&
            has_version(file, symbol - file->symbols.items, version))
            return exports[number];
    }
    return (struct definition){0};
}

void symbols_resolve(void)
{
    index_names();
    for (struct object *object = objects; object < objects + object_count; object++) {
        index_addresses(object);
        object->definitions = memory_array(struct definition, object->file.symbols.count);
        for (size_t i = STN_UNDEF + 1; i < object->file.symbols.count; i++)
            object->definitions[i] = find(object, i);
    }
}

/* It has the dynamic symbols too. */
static const struct elf_symbols *fullest_table(const struct object *object)
{
    return object->file.all_symbols.count ? &object->file.all_symbols : &object->file.symbols;
}

size_t symbols_add_names(const struct object *object, uint64_t address, bool is_function,
                         const char *names[MOST_ALIASES], size_t count)
{
    const struct elf_file *file = &object->file;
    bool has_exported_name = count > 0;
    lookup_each (number, &object->by_address, address) {
        const Elf64_Sym *symbol = numbered(file, number);
        /* An exported symbol goes by its exported names alone, in an unstripped file too. */
        if (count == MOST_ALIASES || (has_exported_name && !is_dynamic(file, number)))
            break;
        if (symbol->st_value != address || elf_is_function(symbol) != is_function)
            continue;
        names[count++] = name_of(file, number);
        has_exported_name = is_dynamic(file, number);
    }
    return count;
}

/* The last function in the fullest table that starts at the file's `address`, or NULL. */
static const char *function_starting_at(const struct object *object, uint64_t address)
{
    const char *name = NULL;
    lookup_each (number, &object->by_address, address) {
        const Elf64_Sym *symbol = numbered(&object->file, number);
        if (symbol->st_value == address && elf_is_function(symbol) && symbol->st_size)
            name = name_of(&object->file, number);
    }
    return name;
}

const char *symbols_describe(uint64_t address, char text[LABEL_BYTES])
{
    const struct part *part = part_at(address);
    if (!part) {
        text_format(text, LABEL_BYTES, "0x%lx", address);
        return text;
    }
    address -= part->object->base;
    /* Each watched crossing asks for a function's start. Only a report asks for more. */
    const char *name = function_starting_at(part->object, address);
    if (name) {
        text_format(text, LABEL_BYTES, "%s", name);
        return text;
    }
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
