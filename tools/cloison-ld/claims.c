/* Placement that the policy spells out. The messages keep CHERI lld's phrases. */
#include "policy/files/memory.h"
#include "policy/files/reader.h"
#include "policy/overview.h"
#include "tools/cloison-ld/link.h"
#include "tools/cloison-ld/report.h"

const char *compartment_describe(const struct compartment *compartment)
{
    if (compartment && compartment->index == EMBED_SHARED)
        return "all compartments";
    return compartment && *compartment->name ? policy_format("compartment %s", compartment->name)
                                             : "the default compartment";
}

static void note_matches(struct link *link, enum policy_list list, const char *name)
{
    struct policy_search search = policy_search(link->policy, list, 0, name);
    for (const struct policy_pattern *pattern; (pattern = policy_next_match(&search));)
        link->has_matched[pattern - policy_patterns(link->policy)] = true;
}

static struct compartment *claimant(struct link *link, enum policy_list list, const char *name)
{
    struct policy_claim claim = policy_claim_name(link->policy, list, name);
    if (claim.rival) {
        char *what = policy_format("%s %s", list == POLICY_FILES ? "input file" : "symbol", name);
        report_error("%s", policy_describe_rivalry(link->policy, &claim, what));
    }
    return claim.pattern ? &link->declared[claim.pattern->owner] : NULL;
}

static struct compartment *file_claimant(struct link *link, const struct input *input)
{
    const char *archive = input->archive;
    const char *spellings[] = {
        archive ? policy_format("%s:%s", archive, input->path) : NULL,
        archive ? policy_format("%s:%s", text_file_name(archive), input->path) : NULL,
        /* A thin archive, such as Meson makes, lists its members by path. */
        archive ? policy_format("%s:%s", text_file_name(archive), text_file_name(input->path))
                : NULL,
        input->path, text_file_name(input->path)};
    struct compartment *owner = NULL;
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        if (spellings[i])
            note_matches(link, POLICY_FILES, spellings[i]);
        if (spellings[i] && !owner)
            owner = claimant(link, POLICY_FILES, spellings[i]);
    }
    return owner;
}

void claim_files(struct link *link)
{
    size_t count = link->policy->compartments.count;
    link->rest.name = "";
    link->shared = (struct compartment){.name = "", .index = EMBED_SHARED};
    link->has_matched = allocate_zeroed(link->policy->patterns.count * sizeof *link->has_matched);
    link->declared = allocate_zeroed(count * sizeof *link->declared);
    for (size_t i = 0; i < count; i++)
        link->declared[i].name =
            policy_string(link->policy, policy_compartments(link->policy)[i].name);
    list_each (input, &link->inputs)
        (*input)->owner = file_claimant(link, *input);
    stop_on_errors();
}

static void warn_of_fixed_code(const struct unit *unit, const struct compartment *wanted)
{
    /* The start-up files build .init and .fini from fragments. */
    if (unit->is_code && unit->size && !NAME_MATCHES(unit->name, ".init", ".fini"))
        report_warning("the code in %s stays in the default compartment, not %s: only read-only "
                       "sections named .text* can be placed",
                       unit_describe(unit), compartment_describe(wanted));
}

static void claim_by_symbol(struct unit *unit, struct compartment *owner, const char *symbol)
{
    if (unit->kind == UNIT_FIXED) {
        if (!unit->symbol && !unit->input->owner)
            warn_of_fixed_code(unit, owner);
        unit->symbol = symbol;
    } else if (unit->symbol && unit->owner != owner) {
        report_error("%s is assigned to %s by symbol %s and %s by symbol %s; compile with "
                     "-ffunction-sections -fdata-sections to part them",
                     unit_describe(unit), compartment_describe(unit->owner), unit->symbol,
                     compartment_describe(owner), symbol);
    } else if (unit->owner && unit->owner != owner) {
        report_error("input file %s is assigned to %s, but symbols in section %s are assigned to "
                     "%s (%s)",
                     unit->input->file.name, compartment_describe(unit->owner), unit->name,
                     compartment_describe(owner), symbol);
    } else if (unit->has_twin && !unit->owner) {
        report_error(
            "cannot place symbol %s: the archive has several members called %s; rename one", symbol,
            unit->input->file.name);
    } else if (!unit->symbol) {
        unit->owner = owner;
        unit->symbol = symbol;
        unit->reason = policy_format("symbol %s", symbol);
    }
}

/*
 * Each shared library gets its own copy of the compiler's helpers, so within one object they are
 * shared by all compartments.
 */
static bool is_compiler_support(const struct input *input)
{
    return input->archive &&
           NAME_MATCHES(text_file_name(input->archive), "libgcc.a", "libc_nonshared.a",
                        "libssp_nonshared.a", "libclang_rt.builtins*.a");
}

static void share_copies(struct link *link, struct unit *unit)
{
    if (unit->owner || unit->kind == UNIT_FIXED ||
        !(unit->has_copies || is_compiler_support(unit->input)))
        return;
    unit->owner = &link->shared;
    unit->reason = unit->has_copies ? "several have a copy" : "compiler support";
}

void claim_units(struct link *link)
{
    list_each (item, &link->units) {
        struct unit *unit = *item;
        if (unit->input->owner && unit->kind == UNIT_FIXED) {
            warn_of_fixed_code(unit, unit->input->owner);
        } else if (unit->input->owner && !unit->has_copies) {
            unit->owner = unit->input->owner;
            unit->reason = "file";
        }
    }
    list_each (input, &link->inputs) {
        list_each (symbol, &(*input)->file.symbols) {
            struct unit *unit =
                symbol_is_named(symbol) ? unit_defining(link, *input, symbol) : NULL;
            struct compartment *owner = unit ? claimant(link, POLICY_SYMBOLS, symbol->name) : NULL;
            if (owner) {
                note_matches(link, POLICY_SYMBOLS, symbol->name);
                claim_by_symbol(unit, owner, symbol->name);
            }
        }
    }
    stop_on_errors();
    list_each (unit, &link->units)
        share_copies(link, *unit);
}
