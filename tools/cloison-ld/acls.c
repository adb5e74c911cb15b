/* Judges references by the same code, and under the same names, as the runtime will. */
#include "policy/builtin.h"
#include "policy/decide.h"
#include "policy/files/memory.h"
#include "tools/cloison-ld/image.h"
#include "tools/cloison-ld/report.h"

static struct policy_name name_of(const struct image *image, const struct compartment *compartment)
{
    const char *object = image->file.soname ?: text_file_name(image->link->options.output);
    const char *name = compartment->name;
    return (struct policy_name){*name ? policy_format("%s:%s", object, name) : object, name};
}

static void add_aliases(name_list *names, const struct import *import)
{
    list_each (symbol, &import->library->dynamic_symbols)
        if (symbol->is_defined && symbol->value == import->symbol->value &&
            symbol->section == import->symbol->section)
            list_add(names, symbol->name);
}

/* A library that was split too has several compartments, which the runtime calls LIBRARY:NAME. */
static const char *compartment_of(const struct import *import, const struct policy_object *definer,
                                  const struct policy_table *policy)
{
    const struct embed_view *table = &import->library->table;
    const struct policy_set set = {policy_builtin(), .user = policy};
    uint32_t owner = embed_owner(table, import->symbol->value);
    if (import->symbol->type == STT_TLS || owner == EMBED_DEFAULT || owner == EMBED_SHARED)
        return policy_assign(&set, definer).name;
    const char *library = policy_assign(&(struct policy_set){0}, definer).name;
    return policy_assign_part(&set,
                              policy_format("%s:%s", library, embed_compartment_name(table, owner)))
        .name;
}

static struct policy_decision decide(const struct image *image, const struct reference *reference)
{
    const struct target *to = &reference->to;
    const struct import *import = to->owner ? NULL : name_find(&image->imports, to->name);
    const struct policy_table *policy = image->link->policy;
    struct policy_target target = {.is_function = to->is_function};
    struct policy_object definer = {0};
    name_list names = {0};
    if (*to->name)
        list_add(&names, to->name);
    if (to->owner)
        target.compartment = name_of(image, to->owner);
    if (import) {
        definer.soname = import->library->soname;
        definer.path = import->library->name;
        target.object = &definer;
        target.is_ifunc = import->symbol->type == STT_GNU_IFUNC;
        target.compartment.full = compartment_of(import, &definer, policy);
        add_aliases(&names, import);
    }
    if (to->thing && *to->name)
        list_each (name, &to->thing->names)
            list_add(&names, *name);
    target.names = names.items;
    target.name_count = names.count;
    return policy_decide(&(struct policy_set){policy_builtin(), .embedded = policy},
                         name_of(image, reference->from), &target, to->owner != NULL);
}

void acls_enforce(const struct image *image)
{
    const struct link *link = image->link;
    if (!link->policy->rules.count || link->is_probe)
        return;
    list_each (reference, &image->references) {
        const struct target *to = &reference->to;
        struct policy_decision decision = decide(image, reference);
        if (decision.verdict != POLICY_DENIED)
            continue;
        struct policy_place place = decision.rule->place;
        report_error("policy forbids %s %s from %s (used by %s; see %s:%u:%u)",
                     to->is_function ? "executing" : "accessing",
                     *to->name
                         ? to->name
                         : policy_format("unnamed data of %s", compartment_describe(to->owner)),
                     compartment_describe(reference->from), to->user,
                     policy_string(decision.table, place.file), place.line, place.column);
    }
    stop_on_errors();
}
