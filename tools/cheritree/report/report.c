#include "tools/cheritree/report/report.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "policy/files/memory.h"
#include "tools/cheritree/report/output.h"

void report_check_files(const struct options *options)
{
    for (size_t format = 0; format < FORMAT_COUNT; format++) {
        const char *path = options->files[format];
        if (!path)
            continue;
        for (size_t earlier = 0; earlier < format; earlier++)
            if (options->files[earlier])
                output_protect(path, options->files[earlier]);
        list_each (input, &options->inputs)
            output_protect(path, *input);
        output_try(path);
    }
}

bool report_snapshot(const struct snapshot *snapshot, const struct options *options, char **summary)
{
    static void (*const writers[FORMAT_COUNT])(FILE *, const struct report *) = {
        write_json, write_svg, write_html};
    struct report report = {.snapshot = snapshot};
    list_each (target, &options->why)
        list_add(&report.questions, why_ask(snapshot, *target));
    list_each (caveat, &snapshot->caveats)
        say("%s", *caveat);

    bool has_summary = true;
    for (size_t format = 0; format < FORMAT_COUNT; format++) {
        if (!options->files[format])
            continue;
        struct output output = output_start(options->files[format]);
        has_summary &= output.file != stdout;
        writers[format](output.file, &report);
        output_finish(&output);
    }
    size_t length;
    FILE *file = policy_checked(open_memstream(summary, &length));
    /* It stands apart from the program's own output. */
    if (has_summary && options->function)
        fputc('\n', file);
    if (has_summary)
        write_summary(file, &report);
    fclose(file);
    free(report.questions.items);
    return budgets_hold(options, NULL, snapshot->totals);
}

static bool holds(const struct budget *budget, const char *what, const uint64_t *before,
                  uint64_t now)
{
    double base = before ? (double)*before : 0;
    double allowed = budget->is_percent ? base * budget->amount / 100 : budget->amount;
    if (!budget->text || (double)now - base <= allowed)
        return true;
    if (before)
        say("over budget: %s bytes grew by %lu, from %lu to %lu; the budget is %s", what,
            now - *before, *before, now, budget->text);
    else
        say("over budget: %lu bytes are %s; the budget is %s", now, what, budget->text);
    return false;
}

bool budgets_hold(const struct options *options, const struct totals *before, struct totals now)
{
    /* Memory that has become writable has grown too, though no more of it is reachable. */
    const struct budget *writable = options->writable_budget.text || !before
                                        ? &options->writable_budget
                                        : &options->reachable_budget;
    bool reach_holds = holds(&options->reachable_budget, "reachable",
                             before ? &before->reachable : NULL, now.reachable);
    return holds(writable, "writable", before ? &before->writable : NULL, now.writable) &&
           reach_holds;
}

const char *exactness(const struct snapshot *snapshot)
{
    return snapshot->is_exact ? "exact" : "conservative";
}

static int compare_owners(const void *left, const void *right, void *argument)
{
    const struct snapshot *snapshot = argument;
    uint16_t a = *(const uint16_t *)left, b = *(const uint16_t *)right;
    uint64_t a_bytes = a == snapshot->from ? UINT64_MAX : snapshot->tallies[a].totals.reachable;
    uint64_t b_bytes = b == snapshot->from ? UINT64_MAX : snapshot->tallies[b].totals.reachable;
    return a_bytes != b_bytes ? (a_bytes < b_bytes) - (a_bytes > b_bytes)
                              : strcmp(snapshot->owners.items[a], snapshot->owners.items[b]);
}

owner_list owners_reached(const struct snapshot *snapshot)
{
    owner_list owners = {0};
    list_add(&owners, snapshot->from);
    for (size_t i = 0; i < snapshot->owners.count; i++)
        if (snapshot->tallies[i].totals.reachable && i != snapshot->from)
            list_add(&owners, (uint16_t)i);
    qsort_r(owners.items, owners.count, sizeof *owners.items, compare_owners, (void *)snapshot);
    return owners;
}
