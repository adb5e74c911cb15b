/* Finds each reference that leaves its compartment, and asks the policies about it. */
#include <stdlib.h>
#include <string.h>

#include "policy/builtin.h"
#include "policy/files/memory.h"
#include "tools/cloison-inspect/symbols.h"

struct resolving {
    struct model *model;
    struct index scope;
    struct index functions, references; /* Of the embedded table of the object at hand. */
    LIST(const char *) names;           /* Those of the target at hand. */
};

static void add_import(struct resolving *resolving, struct import import, bool is_ifunc)
{
    if (import.from->compartment == import.to->compartment)
        return;
    struct policy_set set = {policy_builtin(), resolving->model->policy,
                             import.from->object->embedded_policy};
    struct policy_target target = {.names = resolving->names.items,
                                   .name_count = resolving->names.count,
                                   .compartment = import.to->name,
                                   .object = &import.to->object->facts,
                                   .is_function = import.is_function,
                                   .is_ifunc = is_ifunc};
    /* A run judges the function that an IFUNC chose. Only the built-in rules see the IFUNC. */
    target.is_ifunc = is_ifunc && policy_trust(set.builtin, import.from->name, &target);
    import.decision =
        policy_decide(&set, import.from->name, &target, import.from->object == import.to->object);
    list_add(&resolving->model->imports, import);
}

/* Adds every name that an object gives to an address: a grant on one is a grant on all. */
static void add_aliases(struct resolving *resolving, const struct elf_object *elf, uint32_t address)
{
    if (address == NO_ADDRESS)
        return;
    const struct symbol *last = list_at_or_before(&elf->named, address);
    for (size_t i = last ? last - elf->named.items + 1 : 0;
         i-- > 0 && elf->named.items[i].address == address;)
        if (elf->named.items[i].dynamic)
            list_add(&resolving->names, elf->named.items[i].name);

    const struct embed_view *embedded = &elf->embedded;
    const struct embed_function *functions = embedded->functions;
    size_t first = 0;
    for (size_t high = embedded->function_count; first < high;) {
        size_t middle = first + (high - first) / 2;
        if (functions[middle].address < elf->base + address)
            first = middle + 1;
        else
            high = middle;
    }
    for (; first < embedded->function_count && functions[first].address == elf->base + address;
         first++)
        list_add(&resolving->names, embed_string(embedded, functions[first].name));
}

static bool is_function(const struct elf_object *elf, const struct symbol *symbol)
{
    return symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC ||
           (symbol->type == STT_NOTYPE && object_code_at(elf, symbol->address));
}

/* NULL for code and data that the compartments of a split object have in common. */
static const struct part *part_holding(const struct object *object, const struct symbol *symbol)
{
    uint32_t owner = symbol->address == NO_ADDRESS
                         ? EMBED_DEFAULT
                         : embed_owner(&object->elf.embedded, object->elf.base + symbol->address);
    return owner == EMBED_SHARED ? NULL : &object->parts.items[owner];
}

static void add_use(struct resolving *resolving, const struct part *from,
                    const struct definition *definition)
{
    const struct object *definer = definition->object;
    const struct symbol *symbol = definition->symbol;
    const struct part *to = part_holding(definer, symbol);
    if (!from || !to)
        return;
    resolving->names.count = 0;
    list_add(&resolving->names, symbol->name);
    add_aliases(resolving, &definer->elf, symbol->address);
    add_import(resolving,
               (struct import){from, to, symbol->name, binding_of(definer, symbol)->version,
                               .is_function = is_function(&definer->elf, symbol)},
               symbol->type == STT_GNU_IFUNC);
}

/* A run cannot tell which definition of a variable the loader chose, so any of them can deny it. */
static void add_bound_import(struct resolving *resolving, const struct part *from,
                             const struct definition *definition)
{
    add_use(resolving, from, definition);
    if (is_function(&definition->object->elf, definition->symbol))
        return;
    struct matches namesakes = index_find(&resolving->scope, definition->symbol->name);
    list_each (namesake, &namesakes) {
        const struct definition *other = namesake->thing;
        if (other->object == definition->object || is_function(&other->object->elf, other->symbol))
            continue;
        struct model *model = resolving->model;
        size_t before = model->imports.count;
        add_use(resolving, from, other);
        if (model->imports.count > before &&
            model->imports.items[before].decision.verdict != POLICY_DENIED)
            model->imports.count = before;
    }
}

static const struct definition *find_definition(struct resolving *resolving,
                                                const struct object *object,
                                                const struct symbol *symbol)
{
    const struct binding *binding = binding_of(object, symbol);
    const struct definition *definition =
        look_up(&resolving->scope, symbol->name, binding->version);
    if (!definition && !symbol->defined && !binding->weak)
        list_add(&resolving->model->warnings,
                 {.kind = "undefined",
                  .message = policy_format("%s imports %s, which no object loaded at start defines",
                                           object->facts.path, symbol->name)});
    return definition;
}

/* The other object's definition that a dynamic symbol is bound to, or NULL. */
static const struct definition *bind(struct resolving *resolving, const struct object *object,
                                     const struct symbol *symbol)
{
    const struct binding *binding = binding_of(object, symbol);
    bool is_import = binding->copy || (binding->relocated && !symbol->defined);
    /* An object's calls to its own function go elsewhere if an earlier object defines it too. */
    bool may_be_interposed = binding->relocated && is_function(&object->elf, symbol);
    if (!binding->preemptible || !(is_import || may_be_interposed))
        return NULL;
    const struct definition *definition = find_definition(resolving, object, symbol);
    return definition && definition->object != object ? definition : NULL;
}

static void add_internal_reference(struct resolving *resolving, const struct object *object,
                                   const struct embed_reference *reference)
{
    const struct embed_view *embedded = &object->elf.embedded;
    const char *name = embed_string(embedded, reference->symbol);
    bool to_function = reference->kind == EMBED_TO_FUNCTION;
    resolving->names.count = 0;
    if (*name)
        list_add(&resolving->names, name);
    struct matches namesakes = index_find(&resolving->functions, name);
    list_each (namesake, &namesakes) {
        const struct embed_function *function = namesake->thing;
        if (to_function && function->compartment == reference->to) {
            add_aliases(resolving, &object->elf, object_address(&object->elf, function->address));
            break;
        }
    }
    add_import(resolving,
               (struct import){&object->parts.items[reference->from],
                               &object->parts.items[reference->to], name,
                               .is_function = to_function},
               false);
}

static void index_embedded(struct resolving *resolving, const struct embed_view *embedded)
{
    resolving->functions = resolving->references = (struct index){0};
    for (size_t i = 0; i < embedded->function_count; i++)
        index_add(&resolving->functions, embed_string(embedded, embedded->functions[i].name),
                  &embedded->functions[i]);
    for (size_t i = 0; i < embedded->reference_count; i++)
        index_add(&resolving->references, embed_string(embedded, embedded->references[i].symbol),
                  &embedded->references[i]);
    index_sort(&resolving->functions);
    index_sort(&resolving->references);
}

static void resolve_object(struct resolving *resolving, const struct object *object)
{
    const struct embed_view *embedded = &object->elf.embedded;
    index_embedded(resolving, embedded);
    bool *leaves_object = allocate_zeroed(embedded->reference_count * sizeof *leaves_object);
    list_each (symbol, &object->elf.dynamic_symbols) {
        const struct definition *definition = bind(resolving, object, symbol);
        if (!definition)
            continue;
        /* Only the embedded table tells which parts of a split object use an import. */
        struct matches uses = index_find(&resolving->references, symbol->name);
        list_each (use, &uses) {
            const struct embed_reference *reference = use->thing;
            if (reference->to != EMBED_IMPORT && !symbol->defined)
                continue;
            leaves_object[reference - embedded->references] = true;
            add_bound_import(resolving, &object->parts.items[reference->from], definition);
        }
        if (!embedded->compartment_count)
            add_bound_import(resolving, object->parts.items, definition);
        else if (symbol->defined && !binding_of(object, symbol)->copy)
            add_bound_import(resolving, part_holding(object, symbol), definition);
    }
    for (size_t i = 0; i < embedded->reference_count; i++)
        if (!leaves_object[i] && embedded->references[i].to != EMBED_IMPORT)
            add_internal_reference(resolving, object, &embedded->references[i]);
    free(leaves_object);
}

/* An exported symbol goes by its exported names alone; any other by those of the symbol table. */
static void add_own_slot(struct resolving *resolving, const struct part *from,
                         const struct slot *slot)
{
    const struct object *object = from->object;
    uint32_t address = object_address(&object->elf, slot->target);
    const struct part *to = &object->parts.items[embed_owner(&object->elf.embedded, slot->target)];
    if (to == from)
        return;
    resolving->names.count = 0;
    add_aliases(resolving, &object->elf, address);
    bool is_exported = resolving->names.count > 0;
    list_each (symbol, &object->elf.named)
        if (!is_exported && symbol->address == address)
            list_add(&resolving->names, symbol->name);
    add_import(resolving,
               (struct import){from, to, resolving->names.count ? *resolving->names.items : "",
                               .is_function = slot->is_function},
               false);
}

/* On a CHERI target every reference is a slot, and belongs to the compartment that holds it. */
static void resolve_slots(struct resolving *resolving, const struct object *object)
{
    size_t count = object->elf.dynamic_symbols.count;
    struct definition *definitions = allocate_zeroed(count * sizeof *definitions);
    list_each (slot, &object->slots) {
        const struct part *from =
            &object->parts.items[embed_owner(&object->elf.embedded, slot->address)];
        if (!slot->symbol) {
            add_own_slot(resolving, from, slot);
            continue;
        }
        if (slot->symbol >= count)
            object_reject(&object->elf, "its symbol hash tables disagree");
        struct definition *definition = &definitions[slot->symbol];
        if (!definition->object) {
            const struct symbol *symbol = &object->elf.dynamic_symbols.items[slot->symbol];
            const struct definition *found =
                !symbol->defined || binding_of(object, symbol)->preemptible
                    ? find_definition(resolving, object, symbol)
                    : NULL;
            *definition = found ? *found : (struct definition){object, symbol};
        }
        if (definition->symbol->defined)
            add_use(resolving, from, definition);
    }
    free(definitions);
}

static int compare_edges(const struct import *a, const struct import *b)
{
    return compare_compartments(a->from->compartment, b->from->compartment)
               ?: compare_compartments(a->to->compartment, b->to->compartment);
}

static int compare_imports(const void *left, const void *right)
{
    const struct import *a = left, *b = right;
    int order = compare_edges(a, b) ?: strcmp(a->symbol, b->symbol);
    order = order ?: strcmp(a->version ?: "", b->version ?: "");
    return order ?: (int)a->decision.verdict - (int)b->decision.verdict;
}

/* The objects of one group often import the same things. */
static void sort_and_merge(struct model *model)
{
    struct import *imports = model->imports.items;
    if (!imports)
        return;
    qsort(imports, model->imports.count, sizeof *imports, compare_imports);
    size_t kept = 1;
    for (size_t i = 1; i < model->imports.count; i++)
        if (compare_imports(&imports[kept - 1], &imports[i]) != 0)
            imports[kept++] = imports[i];
    model->imports.count = kept;
}

void resolve_imports(struct model *model)
{
    struct resolving resolving = {.model = model, .scope = global_scope(model)};
    list_each (object, &model->objects)
        (model->is_pure_capability ? resolve_slots : resolve_object)(&resolving, *object);
    sort_and_merge(model);
}

size_t count_denied(const struct model *model)
{
    size_t count = 0;
    list_each (import, &model->imports)
        count += import->decision.verdict == POLICY_DENIED;
    return count;
}

const struct import *end_of_edge(const struct model *model, const struct import *first)
{
    const struct import *end = first;
    while (end != model->imports.items + model->imports.count && compare_edges(first, end) == 0)
        end++;
    return end;
}
