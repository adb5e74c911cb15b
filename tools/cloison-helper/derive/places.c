/* Between the places in an object and the names that a policy has for them. */
#include <stdlib.h>
#include <string.h>

#include "formats/plan.h"
#include "tools/cloison-helper/derive/run.h"

/* Compilers start each array and each large structure at such a multiple. */
#define VARIABLE_ALIGNMENT 16

/* The first of that name. */
static const struct symbol *find_symbol(struct loaded *object, const char *name)
{
    const struct symbol *symbols = object->elf.named.items, *found = NULL;
    if (!object->names.count) {
        list_each (symbol, &object->elf.named)
            list_add(&object->names, {plan_name_hash(symbol->name), (uint32_t)(symbol - symbols)});
        list_sort(&object->names);
    }
    uint32_t hash = plan_name_hash(name);
    for (const struct name_row *row = list_at_or_before(&object->names, hash);
         row && row->hash == hash; row = row == object->names.items ? NULL : row - 1) {
        const struct symbol *symbol = symbols + row->symbol;
        if (strcmp(symbol->name, name) == 0 && (!found || symbol < found))
            found = symbol;
    }
    return found;
}

struct place place_named(const struct run *run, const char *owner, const char *text)
{
    const char *plus = strstr(text, "+0x");
    size_t size = plus ? (size_t)(plus - text) : strlen(text);
    uint64_t number = plus ? strtoull(plus + 1, NULL, 16) : 0;
    list_each (each, &run->objects)
        if (plus && strncmp((*each)->name, text, size) == 0 && !(*each)->name[size])
            return (struct place){*each, object_address(&(*each)->elf, number)};
    const char *name = strndupa(text, size);
    for (int is_owner = 1; size && is_owner >= 0; is_owner--)
        list_each (each, &run->objects) {
            const struct symbol *symbol = (strcmp((*each)->compartment, owner) == 0) == is_owner
                                              ? find_symbol(*each, name)
                                              : NULL;
            if (symbol)
                return (struct place){*each, symbol->address + (uint32_t)number};
        }
    return (struct place){0};
}

/* The runtime knows a place by the first symbol there that has a size. */
static const struct symbol *symbol_over(struct place place)
{
    const struct symbol *found = NULL, *first = place.object->elf.named.items;
    const struct symbol *last = list_at_or_before(&place.object->elf.named, place.address);
    for (size_t count = last ? (size_t)(last - first) + 1 : 0;
         count && !(found && first[count - 1].address != found->address); count--)
        found = first[count - 1].size ? &first[count - 1] : found;
    return found && place.address - found->address < found->size ? found : NULL;
}

static const struct symbol *own_symbol_over(struct place place)
{
    const struct symbol *symbol = symbol_over(place);
    return symbol && (symbol->dynamic || !place.object->elf.debug_file) ? symbol : NULL;
}

const char *place_address(struct place place)
{
    return policy_format("%s+0x%lx", place.object->name, place.object->elf.base + place.address);
}

const char *place_function(struct place place)
{
    const struct symbol *symbol = own_symbol_over(place);
    return symbol && symbol->address == place.address ? symbol->name : place_address(place);
}

const char *place_site(struct place place)
{
    const struct symbol *symbol = own_symbol_over((struct place){place.object, place.address - 1});
    return symbol ? policy_format("%s+0x%x", symbol->name, place.address - symbol->address)
                  : place_address(place);
}

static struct extent segment_around(struct place place)
{
    const struct elf_object *elf = &place.object->elf;
    for (const Elf64_Phdr *each = elf->segments; each < elf->segments + elf->segment_count; each++)
        if (each->p_type == PT_LOAD && elf->base + place.address - each->p_vaddr < each->p_memsz)
            return (struct extent){(uint32_t)(each->p_vaddr - elf->base),
                                   (uint32_t)(each->p_vaddr - elf->base + each->p_memsz)};
    return (struct extent){place.address, place.address + 1};
}

struct extent place_extent(struct place place)
{
    const struct symbol *symbol = symbol_over(place);
    if (symbol)
        return (struct extent){symbol->address, symbol->address + symbol->size};
    loaded_survey(place.object);
    struct extent extent = segment_around(place);
    const uint32_t *starts = place.object->variable_starts.items;
    const uint32_t *at = list_at_or_before(&place.object->variable_starts, place.address);
    if (at && *at > extent.start)
        extent.start = *at;
    for (size_t i = at ? (size_t)(at - starts) + 1 : 0;
         i < place.object->variable_starts.count && starts[i] < extent.end; i++)
        if (starts[i] % VARIABLE_ALIGNMENT == 0)
            extent.end = starts[i];
    return extent;
}

const char *place_variable(struct place place)
{
    const struct symbol *symbol = own_symbol_over(place);
    struct extent extent = place_extent(place);
    return symbol
               ? symbol->name
               : policy_format("%s:%u", place_address((struct place){place.object, extent.start}),
                               extent.end - extent.start);
}

const char *place_label(const struct run *run, const char *owner, const char *text)
{
    struct place place = strstr(text, "+0x") ? place_named(run, owner, text) : (struct place){0};
    const struct symbol *symbol = place.object ? symbol_over(place) : NULL;
    return symbol ? symbol->name : text;
}
