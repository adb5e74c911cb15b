/* The answer to --find on a terminal: each copy with both verdicts, and then the conclusion. */
#include <stdlib.h>
#include <string.h>

#include "tools/cheritree/report/output.h"
#include "tools/cheritree/report/report.h"

#define MOST_ROWS 40
#define MOST_PATHS 2

static bool is_readable(const struct copy *copy)
{
    return copy->hardware_permissions & MAY_READ;
}

static size_t readable_count(const struct secret *secret)
{
    size_t count = 0;
    list_each (copy, &secret->copies)
        count += is_readable(copy);
    return count;
}

bool find_can_read(const struct secret *secret)
{
    return readable_count(secret) > 0;
}

static int urgency(const struct copy *copy)
{
    return 2 * is_readable(copy) + (copy->place != NO_PLACE);
}

static int compare_urgency(const void *left, const void *right)
{
    const struct copy *a = left, *b = right;
    return urgency(b) - urgency(a) ?: (a->start > b->start) - (a->start < b->start);
}

void find_sort(struct secret *secret)
{
    if (secret->copies.count)
        qsort(secret->copies.items, secret->copies.count, sizeof *secret->copies.items,
              compare_urgency);
}

char *find_title(const struct snapshot *snapshot, const struct secret *secret)
{
    return secret->file ? policy_format("the secret in %s", secret->file)
           : snapshot->secrets.count > 1
               ? policy_format("secret %td", secret - snapshot->secrets.items + 1)
               : policy_format("the secret");
}

/* What a reader would wrongly take from "cannot". */
static const char *reservation(const struct snapshot *snapshot)
{
    if (snapshot->can_read_unsearched)
        return " That holds only for the copies found: memory that it may read could not be "
               "searched.";
    if (!snapshot->is_isolated && !snapshot->is_exact)
        return " It is not confined: those pages are closed to all for now, and it can read them "
               "whenever they are open.";
    return "";
}

char *find_conclusion(const struct snapshot *snapshot, const struct secret *secret)
{
    const char *from = snapshot->owners.items[snapshot->from];
    size_t count = secret->copies.count, readable = readable_count(secret), held = 0;
    list_each (copy, &secret->copies)
        held += copy->place != NO_PLACE;
    char *title = find_title(snapshot, secret), *text;
    if (count)
        text =
            policy_format("%s %s read %s: the hardware lets it read %zu of %zu cop%s, and it holds "
                          "a pointer to %zu.%s",
                          from, readable ? "can" : "cannot", title, readable, count,
                          count == 1 ? "y" : "ies", held, readable ? "" : reservation(snapshot));
    else
        text = policy_format(
            "No copy of %s is in %s, so this does not tell whether %s could read one.", title,
            snapshot->has_unsearched ? "the memory that could be searched"
                                     : "memory at this moment",
            from);
    free(title);
    return text;
}

static void print_copies(FILE *file, const struct snapshot *snapshot, const struct secret *secret)
{
    size_t shown = secret->copies.count < MOST_ROWS ? secret->copies.count : MOST_ROWS;
    int width = (int)strlen("Owner");
    for (size_t i = 0; i < shown; i++) {
        int length = (int)strlen(snapshot->owners.items[secret->copies.items[i].owner]);
        width = length > width ? length : width;
    }
    fprintf(file, "%-14s  %-8s  %-8s  %-*s  Where\n", "Address", "Pointers", "Hardware", width,
            "Owner");
    for (const struct copy *copy = secret->copies.items; copy < secret->copies.items + shown;
         copy++) {
        fprintf(file, "%#-14lx  %-8s  %-8s  ", copy->start, verdict_name(copy->permissions),
                verdict_name(copy->hardware_permissions));
        put_name(file, snapshot->owners.items[copy->owner], width + 2);
        char *where = snapshot->source->describe(snapshot, copy);
        put_name(file, where, 0);
        free(where);
        fputc('\n', file);
    }
    if (shown < secret->copies.count)
        fprintf(file, "and %zu more, which --json has\n", secret->copies.count - shown);
}

void find_print(FILE *file, const struct snapshot *snapshot, const struct secret *secret)
{
    if (secret->copies.count) {
        char *title = find_title(snapshot, secret);
        fputs("\nCopies of ", file);
        put_name(file, title, 0);
        free(title);
        fputs(":\n", file);
        print_copies(file, snapshot, secret);
    }
    size_t paths = 0;
    list_each (copy, &secret->copies) {
        if (copy->place == NO_PLACE || paths++ >= MOST_PATHS)
            continue;
        fprintf(file, "\nThe shortest path to the copy at %#lx", copy->start);
        path_print(file, snapshot, copy->place);
    }
    if (paths > MOST_PATHS)
        fprintf(file, "\n--json and --html have the paths to the other %zu.\n", paths - MOST_PATHS);
    char *conclusion = find_conclusion(snapshot, secret);
    fputc('\n', file);
    put_name(file, conclusion, 0);
    fputc('\n', file);
    free(conclusion);
}
