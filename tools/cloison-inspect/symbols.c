#include "tools/cloison-inspect/symbols.h"

#include <stdlib.h>
#include <string.h>

#define VERSION_INDEX 0x7fff
#define OLDEST_VERSION 2

static void read_version_names(const struct elf_object *elf, int64_t tag, const char **names)
{
    struct dynamic_reader reader = object_dynamic_reader(elf);
    struct version_walk walk = {.tag = tag};
    for (struct symbol_version version; dynamic_next_version(&reader, &walk, &version);)
        if (!version.is_base)
            names[version.number & VERSION_INDEX] = object_dynamic_string(elf, version.name);
}

static void read_versions(struct object *object)
{
    const struct elf_object *elf = &object->elf;
    uint64_t address = dynamic_value(&elf->dynamic, DT_VERSYM);
    if (!address)
        return;
    const char **names = allocate_zeroed((VERSION_INDEX + 1) * sizeof *names);
    read_version_names(elf, DT_VERDEF, names);
    read_version_names(elf, DT_VERNEED, names);
    size_t count = elf->dynamic_symbols.count;
    const Elf64_Versym *versions = object_table(elf, address, count * sizeof *versions);
    for (size_t i = 0; i < count; i++) {
        struct binding *binding = &object->bindings[i];
        binding->version_index = versions[i] & VERSION_INDEX;
        binding->hidden_version = versions[i] & VERSION_HIDDEN;
        binding->version = names[binding->version_index];
    }
    free(names);
}

/* One relocation serves all of a variable's names, such as environ and __environ. */
static bool lies_on_copy(const struct elf_object *elf, const struct symbol *symbol)
{
    const struct relocation *relocation = object_relocation_at(elf, symbol->address);
    return symbol->defined && relocation && relocation->kind == RELOCATION_COPY;
}

void read_bindings(struct object *object)
{
    const struct elf_object *elf = &object->elf;
    size_t count = elf->dynamic_symbols.count;
    if (!count)
        return;
    const Elf64_Sym *raw =
        object_table(elf, dynamic_value(&elf->dynamic, DT_SYMTAB), count * sizeof *raw);
    object->bindings = allocate_zeroed(count * sizeof *object->bindings);
    for (size_t i = 0; i < count; i++) {
        const struct symbol *symbol = &elf->dynamic_symbols.items[i];
        unsigned visibility = ELF64_ST_VISIBILITY(raw[i].st_other);
        bool global = ELF64_ST_BIND(raw[i].st_info) != STB_LOCAL && *symbol->name;
        bool copy = lies_on_copy(elf, symbol);
        object->bindings[i] =
            (struct binding){.weak = ELF64_ST_BIND(raw[i].st_info) == STB_WEAK,
                             .exported = global && symbol->defined && !copy &&
                                         (visibility == STV_DEFAULT || visibility == STV_PROTECTED),
                             .preemptible = global && visibility == STV_DEFAULT,
                             .copy = copy};
    }
    list_each (relocation, &elf->relocations)
        if (relocation->symbol)
            object->bindings[relocation->symbol - elf->dynamic_symbols.items].relocated = true;
    read_versions(object);
}

const struct binding *binding_of(const struct object *object, const struct symbol *symbol)
{
    return &object->bindings[symbol - object->elf.dynamic_symbols.items];
}

struct index global_scope(const struct model *model)
{
    struct index scope = {0};
    list_each (object, &model->objects) {
        list_each (symbol, &(*object)->elf.dynamic_symbols) {
            if (!binding_of(*object, symbol)->exported)
                continue;
            struct definition *definition = allocate_zeroed(sizeof *definition);
            *definition = (struct definition){*object, symbol};
            index_add(&scope, symbol->name, definition);
        }
    }
    index_sort(&scope);
    return scope;
}

enum fit {
    FITS_NOT,
    FITS_AS_DEFAULT, /* Unless the same object has a better one. */
    FITS,
};

/* A reference with no version predates the library's versions, so it means the oldest. */
static enum fit fit_of(const struct definition *definition, const char *version)
{
    const struct binding *binding = binding_of(definition->object, definition->symbol);
    if (version && binding->version)
        return strcmp(version, binding->version) == 0 ? FITS : FITS_NOT;
    if (!version && binding->version_index <= OLDEST_VERSION)
        return FITS;
    return binding->hidden_version ? FITS_NOT : FITS_AS_DEFAULT;
}

const struct definition *look_up(const struct index *scope, const char *name, const char *version)
{
    const struct definition *fallback = NULL;
    struct matches candidates = index_find(scope, name);
    list_each (candidate, &candidates) {
        const struct definition *definition = candidate->thing;
        if (fallback && fallback->object != definition->object)
            break;
        enum fit fit = fit_of(definition, version);
        if (fit == FITS)
            return definition;
        if (fit == FITS_AS_DEFAULT)
            fallback = definition;
    }
    return fallback;
}
