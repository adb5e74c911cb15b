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
    bool can_read_secret = false;
    list_each (secret, &snapshot->secrets) {
        find_sort(secret);
        can_read_secret |= find_can_read(secret);
    }
    list_each (caveat, &snapshot->caveats) {
        char *text = output_without_secrets(*caveat);
        say("%s", text);
        free(text);
    }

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
    if (has_summary) {
        write_summary(file, &report);
        budgets_print(file, options, snapshot);
    }
    fclose(file);
    free(report.questions.items);
    bool pointers_hold =
        budgets_hold(&options->pointer_budgets, BY_POINTERS, NULL, snapshot->totals);
    return budgets_hold(&options->hardware_budgets, BY_HARDWARE, NULL, snapshot->hardware_totals) &&
           pointers_hold && !can_read_secret;
}

const char *verdict_name(unsigned permissions)
{
    return permissions ? permissions_name(permissions) : "none";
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
    if (a_bytes == b_bytes) {
        a_bytes = snapshot->tallies[a].hardware.reachable;
        b_bytes = snapshot->tallies[b].hardware.reachable;
    }
    return a_bytes != b_bytes ? (a_bytes < b_bytes) - (a_bytes > b_bytes)
                              : strcmp(snapshot->owners.items[a], snapshot->owners.items[b]);
}

owner_list owners_reached(const struct snapshot *snapshot, enum verdict verdict)
{
    owner_list owners = {0};
    list_add(&owners, snapshot->from);
    for (size_t i = 0; i < snapshot->owners.count; i++)
        if (i != snapshot->from &&
            (snapshot->tallies[i].totals.reachable ||
             (verdict == BY_HARDWARE && snapshot->tallies[i].hardware.reachable)))
            list_add(&owners, (uint16_t)i);
    qsort_r(owners.items, owners.count, sizeof *owners.items, compare_owners, (void *)snapshot);
    return owners;
}
