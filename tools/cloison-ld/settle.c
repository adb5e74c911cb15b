/* The last step of placement: leftovers, empty compartments, and the numbering of the others. */
#include <stdlib.h>
#include <string.h>

#include "policy/files/memory.h"
#include "policy/overview.h"
#include "tools/cloison-ld/link.h"
#include "tools/cloison-ld/report.h"

#define SAFE_IN_SCRIPT "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

static void settle_unit(struct link *link, struct unit *unit)
{
    if (!unit->owner && link->catch_all && unit->kind != UNIT_FIXED) {
        unit->owner = link->catch_all;
        unit->reason = "catch-all";
    }
    if (unit->owner)
        list_add(&unit->owner->units[unit->kind], unit);
    else if (link->options.no_default && !link->is_probe && unit->kind != UNIT_FIXED && unit->size)
        report_error("%s is not assigned to a compartment", unit_describe(unit));
    if (link->options.verbose && unit->owner && unit->size)
        report_note("%s is assigned to %s (%s)", unit_describe(unit),
                    compartment_describe(unit->owner), unit->reason);
    unit->owner = unit->owner ?: &link->rest;
}

/*
 * Forgets each kind of range for which the compartment has only empty sections, and says whether
 * anything is left.
 */
static bool prune(struct compartment *compartment)
{
    bool has_bytes = false;
    for (size_t kind = 0; kind < EMBED_RANGE_KINDS; kind++) {
        uint64_t size = 0;
        list_each (unit, &compartment->units[kind])
            size += (*unit)->size;
        if (!size)
            compartment->units[kind].count = 0;
        has_bytes |= size != 0;
    }
    return has_bytes;
}

/* A dot marks the names that had to be changed, so no two suffixes are the same. */
static const char *make_suffix(const struct compartment *compartment)
{
    const char *name = compartment->name;
    int safe = (int)strspn(name, SAFE_IN_SCRIPT);
    return name[safe] ? policy_format("%.*s.%u", safe, name, compartment->index) : name;
}

/* A compartment that only groups libraries is for the runtime, and is not expected in this link. */
static bool *find_runtime_groups(const struct policy_table *policy)
{
    size_t count = policy->compartments.count;
    bool *is_group = allocate_zeroed(count * sizeof *is_group);
    const struct policy_pattern *patterns = policy_patterns(policy);
    for (size_t i = 0; i < policy->patterns.count; i++)
        if (patterns[i].list == POLICY_LIBRARIES || patterns[i].list == POLICY_DEPENDENTS)
            is_group[patterns[i].owner] = true;
    for (size_t i = 0; i < policy->patterns.count; i++)
        if (patterns[i].list == POLICY_FILES || patterns[i].list == POLICY_SYMBOLS)
            is_group[patterns[i].owner] = false;
    return is_group;
}

static void number_compartments(struct link *link)
{
    bool *is_group = find_runtime_groups(link->policy);
    bool may_be_empty = link->options.allow_empty || link->is_probe;
    list_add(&link->compartments, &link->rest);
    for (size_t i = 0; i < link->policy->compartments.count; i++) {
        struct compartment *compartment = &link->declared[i];
        const struct policy_compartment *declaration = &policy_compartments(link->policy)[i];
        struct policy_place place = declaration->place;
        if (prune(compartment)) {
            compartment->index = (uint32_t)link->compartments.count;
            compartment->suffix = make_suffix(compartment);
            list_add(&link->compartments, compartment);
        } else if (!is_group[i] && !may_be_empty && compartment != link->catch_all &&
                   !policy_has(declaration, POLICY_OPTIONAL)) {
            report_error("%s:%u:%u: no output sections for compartment %s: its patterns match no "
                         "code or data in %s; if the policy serves several links, add "
                         "--allow-empty-compartments",
                         policy_string(link->policy, place.file), place.line, place.column,
                         compartment->name, link->options.output);
        }
    }
    prune(&link->shared);
    link->shared.suffix = "cloison.shared";
    free(is_group);
}

void settle_compartments(struct link *link)
{
    const struct policy_compartment *declaration = policy_catch_all(link->policy);
    link->catch_all =
        declaration ? &link->declared[declaration - policy_compartments(link->policy)] : NULL;
    list_each (unit, &link->units)
        settle_unit(link, *unit);
    number_compartments(link);
    stop_on_errors();
}

const struct compartment *link_file_owner(const struct link *link, const struct input *input)
{
    const struct compartment *owner = input->owner ?: link->catch_all;
    /* An empty compartment has no number, and is not in the output. */
    return owner && owner->index != EMBED_DEFAULT ? owner : &link->rest;
}
