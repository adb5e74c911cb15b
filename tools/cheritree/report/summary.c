/* What a terminal shows: the totals, each owner's share, and the pointers behind most of it. */
#include <stdlib.h>
#include <string.h>

#include "tools/cheritree/large.h"
#include "tools/cheritree/report/output.h"
#include "tools/cheritree/report/report.h"

#define MOST_OWNERS 15
#define MOST_NAME_WIDTH 40
#define MOST_BRANCHES 12
#define MOST_DEPTH 6
/* A branch is shown if it leads to over 1/SMALLEST_SHARE of what pointers reach. */
#define SMALLEST_SHARE 50

static void print_totals(FILE *file, const char *label, struct totals totals, const char *remark)
{
    fprintf(file, "%-22s %9s %9s  %s\n", label, size_text(totals.reachable).text,
            size_text(totals.writable).text, remark);
}

static void print_owner(FILE *file, const char *name, int width, const struct tally *tally)
{
    put_name(file, name, width);
    fprintf(file, " %9s %9s", size_text(tally->totals.reachable).text,
            size_text(tally->totals.writable).text);
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        fprintf(file, " %8s", tally->by_kind[kind] ? size_text(tally->by_kind[kind]).text : "-");
    fprintf(file, " | %9s %9s\n", size_text(tally->hardware.reachable).text,
            size_text(tally->hardware.writable).text);
}

static void print_owners(FILE *file, const struct snapshot *snapshot)
{
    owner_list owners = owners_reached(snapshot, BY_HARDWARE);
    size_t shown = owners.count > MOST_OWNERS + 1 ? MOST_OWNERS : owners.count;
    int width = (int)strlen("Hardware lets it touch");
    for (size_t i = 0; i < shown; i++) {
        int length = (int)strlen(snapshot->owners.items[owners.items[i]]);
        width = length > width && length <= MOST_NAME_WIDTH ? length : width;
    }
    fprintf(file, "\n%*s %-*s | The hardware\n", width, "", 2 * 9 + 1 + 9 * KIND_COUNT,
            "Its pointers");
    fprintf(file, "%-*s %9s %9s", width, "Owner", "Reachable", "Writable");
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        fprintf(file, " %8s", kind_name(kind));
    fprintf(file, " | %9s %9s\n", "Reachable", "Writable");

    struct tally rest = {0};
    for (size_t i = 0; i < owners.count; i++) {
        const struct tally *tally = &snapshot->tallies[owners.items[i]];
        if (i < shown) {
            print_owner(file, snapshot->owners.items[owners.items[i]], width, tally);
            continue;
        }
        rest.totals.reachable += tally->totals.reachable;
        rest.totals.writable += tally->totals.writable;
        rest.hardware.reachable += tally->hardware.reachable;
        rest.hardware.writable += tally->hardware.writable;
        for (size_t kind = 0; kind < KIND_COUNT; kind++)
            rest.by_kind[kind] += tally->by_kind[kind];
    }
    char others[32];
    snprintf(others, sizeof others, "%zu others", owners.count - shown);
    if (shown < owners.count)
        print_owner(file, others, width, &rest);
    free(owners.items);
}

struct branch {
    uint32_t place, parent;
    uint64_t bytes;
};
typedef LIST(struct branch) branch_list;

static int compare_branches(const void *left, const void *right)
{
    const struct branch *a = left, *b = right;
    return a->bytes != b->bytes ? (a->bytes < b->bytes) - (a->bytes > b->bytes)
                                : (a->place > b->place) - (a->place < b->place);
}

/* Its parent, unless that is a root or a register. */
static uint32_t branch_above(const struct snapshot *snapshot, uint32_t index)
{
    const struct place *places = snapshot->places.items, *place = &places[index];
    return place_has_parent(place) && places[place->parent].parent != FROM_NOTHING ? place->parent
                                                                                   : NO_PLACE;
}

static bool is_shallow(const struct snapshot *snapshot, uint32_t index)
{
    for (size_t depth = 0; depth < MOST_DEPTH && index != NO_PLACE; depth++)
        index = branch_above(snapshot, index);
    return index == NO_PLACE;
}

/* A branch outweighs those that it leads to, so the largest few form a tree. */
static branch_list largest_branches(const struct snapshot *snapshot)
{
    const struct place *places = snapshot->places.items;
    size_t count = snapshot->places.count;
    uint64_t *behind = large_allocate(count * sizeof *behind), all = 0;
    list_each (interval, &snapshot->intervals)
        behind[interval->place] += interval->end - interval->start;
    for (size_t i = count; i--;) {
        uint32_t above = branch_above(snapshot, (uint32_t)i);
        if (places[i].parent != FROM_NOTHING)
            *(above == NO_PLACE ? &all : &behind[above]) += behind[i];
    }
    branch_list branches = {0};
    for (uint32_t i = 0; i < count; i++)
        if (behind[i] > all / SMALLEST_SHARE && places[i].parent != FROM_NOTHING &&
            is_shallow(snapshot, i))
            list_add(&branches, {i, branch_above(snapshot, i), behind[i]});
    if (branches.count)
        qsort(branches.items, branches.count, sizeof *branches.items, compare_branches);
    branches.count = branches.count < MOST_BRANCHES ? branches.count : MOST_BRANCHES;
    large_free(behind, count * sizeof *behind);
    return branches;
}

static void print_branches(FILE *file, const struct snapshot *snapshot, const branch_list *branches,
                           uint32_t parent, int depth)
{
    list_each (branch, branches) {
        if (branch->parent != parent)
            continue;
        struct step step = snapshot->source->explain(snapshot, branch->place);
        fprintf(file, "%9s  %*s", size_text(branch->bytes).text, 2 * depth, "");
        put_name(file, step.holder, 0);
        fputs(" -> ", file);
        put_name(file, step.target, 0);
        fputc('\n', file);
        free(step.holder);
        free(step.target);
        print_branches(file, snapshot, branches, branch->place, depth + 1);
    }
}

void write_summary(FILE *file, const struct report *report)
{
    const struct snapshot *snapshot = report->snapshot;
    fputs("What ", file);
    put_name(file, snapshot->owners.items[snapshot->from], 0);
    fputs(" can reach ", file);
    put_name(file, snapshot->moment, 0);
    fprintf(file, "\n\n%-22s %9s %9s\n", "", "Reachable", "Writable");
    print_totals(file, "Holds pointers to", snapshot->totals,
                 snapshot->is_exact ? "exact: from the capabilities' tags"
                                    : "conservative: a word that looks like a pointer counts");
    print_totals(file, "Hardware lets it touch", snapshot->hardware_totals,
                 snapshot->hardware_rule);
    if (memcmp(&snapshot->usable, &snapshot->totals, sizeof snapshot->totals) != 0)
        print_totals(file, "Both", snapshot->usable, "any other use of its pointers would fault");
    /* The copies of a secret are a direct answer, which a table of owners would bury. */
    if (!snapshot->secrets.count)
        print_owners(file, snapshot);

    bool has_question = report->questions.count || snapshot->secrets.count;
    branch_list branches = has_question ? (branch_list){0} : largest_branches(snapshot);
    if (branches.count)
        fputs("\nThe pointers through which most is first reached:\n", file);
    print_branches(file, snapshot, &branches, NO_PLACE, 0);
    free(branches.items);
    list_each (question, &report->questions)
        why_print(file, snapshot, question);
    list_each (secret, &snapshot->secrets)
        find_print(file, snapshot, secret);
}
