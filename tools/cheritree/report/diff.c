/* Compares two reports. Addresses differ from run to run, so memory is matched by what it is. */
#include <cjson/cJSON.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "policy/files/memory.h"
#include "tools/cheritree/report/output.h"
#include "tools/cheritree/report/report.h"
#include "tools/lib/input.h"

#define MOST_NAMES 8

enum side {
    BEFORE,
    AFTER,
    SIDE_COUNT
};

struct row {
    const char *owner, *kind, *name;
    struct totals totals[SIDE_COUNT];
};
typedef LIST(struct row) row_list;

/* The parts of a report that are compared. All that comes from `hardware` may be NULL. */
struct saved {
    const char *path, *from;
    const cJSON *intervals, *hardware, *pages;
    const char *rule;
    bool has_keys; /* Protection keys limit the compartment. */
};

static cJSON *parse(const char *path)
{
    char *text;
    enum text_problem problem = read_text_file(path, &text);
    if (problem == TEXT_UNREADABLE)
        refuse("cannot read %s: %s", path, strerror(errno));
    if (problem == TEXT_HOLDS_NUL)
        refuse("%s: it holds a NUL byte, so it is not UTF-8 text", path);
    if (!*text)
        refuse("%s: it is empty", path);
    const char *stop = text;
    cJSON *json = cJSON_ParseWithOpts(text, &stop, true);
    if (!json) {
        unsigned long line = 1, column = 1;
        for (const char *at = text; at < stop; at++)
            column = *at == '\n' ? (line++, 1) : column + 1;
        refuse("%s:%lu:%lu: it is not JSON, or is cut short", path, line, column);
    }
    free(text);
    return json;
}

static const cJSON *member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static const char *text_in(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(member(object, key));
}

static bool read_address(const cJSON *interval, const char *key, uint64_t *address)
{
    const char *text = text_in(interval, key);
    char *end = NULL;
    if (text && text_after(text, "0x"))
        *address = strtoull(text, &end, 16);
    return end && !*end;
}

static void read_rows(const char *path, const char *key, const cJSON *intervals, enum side side,
                      row_list *rows)
{
    const cJSON *interval;
    unsigned long number = 0;
    bool is_hardware = strcmp(key, "intervals") != 0;
    cJSON_ArrayForEach(interval, intervals)
    {
        const char *permissions = text_in(interval, "permissions");
        struct row row = {text_in(interval, "owner")
                              ?: is_hardware ? ""
                                             : NULL,
                          text_in(interval, "kind")
                              ?: is_hardware ? ""
                                             : NULL,
                          text_in(interval, "name") ?: "",
                          {{0}}};
        uint64_t start, end;
        if (!row.owner || !row.kind || !permissions || !read_address(interval, "start", &start) ||
            !read_address(interval, "end", &end) || end < start)
            refuse("%s: %s[%lu] needs a start, a later end%s", path, key, number,
                   is_hardware ? " and permissions" : ", permissions, an owner and a kind");
        totals_add(&row.totals[side], end - start, strchr(permissions, 'w') ? MAY_WRITE : 0);
        list_add(rows, row);
        number++;
    }
}

static struct saved read_report(const char *path)
{
    const cJSON *report = parse(path), *version = member(report, "version");
    const cJSON *hardware = member(report, "hardware");
    if (cJSON_IsNumber(version) && version->valuedouble != REPORT_VERSION)
        refuse("%s: it has version %d, and this cheritree reads version %d", path,
               version->valueint, REPORT_VERSION);
    struct saved saved = {path,
                          text_in(report, "from"),
                          member(report, "intervals"),
                          member(hardware, "intervals"),
                          member(hardware, "pages"),
                          text_in(hardware, "rule"),
                          cJSON_IsTrue(member(hardware, "isolated")) &&
                              !cJSON_IsTrue(member(report, "exact"))};
    if (!cJSON_IsNumber(version) || !cJSON_IsArray(saved.intervals) || !saved.from)
        refuse("%s: it is not a report of cheritree --json, which has version, from and intervals",
               path);
    return saved;
}

static int compare_groups(const struct row *a, const struct row *b)
{
    int order = strcmp(a->owner, b->owner);
    return order ? order : strcmp(a->kind, b->kind);
}

static int compare_names(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    int order = compare_groups(a, b);
    return order ? order : strcmp(a->name, b->name);
}

static int64_t growth(const struct row *row, bool of_writable)
{
    const struct totals *before = &row->totals[BEFORE], *after = &row->totals[AFTER];
    return (int64_t)(of_writable ? after->writable - before->writable
                                 : after->reachable - before->reachable);
}

static int64_t change_of(const struct row *row)
{
    return llabs(growth(row, false)) + llabs(growth(row, true));
}

static int compare_changes(const void *left, const void *right)
{
    int64_t a = change_of(left), b = change_of(right);
    return compare_groups(left, right) || a == b ? compare_names(left, right) : (a < b) - (a > b);
}

static void add_to(struct row *sum, const struct row *row)
{
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        sum->totals[side].reachable += row->totals[side].reachable;
        sum->totals[side].writable += row->totals[side].writable;
    }
}

/* One row for each name, with the largest changes first in each group. */
static void fold(row_list *rows)
{
    if (!rows->count)
        return;
    qsort(rows->items, rows->count, sizeof *rows->items, compare_names);
    size_t last = 0;
    for (size_t i = 1; i < rows->count; i++)
        if (compare_names(&rows->items[last], &rows->items[i]) == 0)
            add_to(&rows->items[last], &rows->items[i]);
        else
            rows->items[++last] = rows->items[i];
    rows->count = last + 1;
    qsort(rows->items, rows->count, sizeof *rows->items, compare_changes);
}

static void print_row(const struct row *row, const char *indent, const char *label)
{
    printf("%11lu %11lu %+11ld %+11ld  %s", row->totals[BEFORE].reachable,
           row->totals[AFTER].reachable, growth(row, false), growth(row, true), indent);
    put_name(stdout, label, 0);
    putchar('\n');
}

/* Returns whether anything in it has changed. */
static bool print_group(const struct row *first, const struct row *end)
{
    struct row sum = {0};
    size_t changed = 0;
    for (const struct row *row = first; row < end; row++) {
        add_to(&sum, row);
        changed += change_of(row) != 0;
    }
    if (!changed || !*first->owner)
        return changed;
    char *label = policy_format("%s, %s", first->owner, first->kind);
    print_row(&sum, "", label);
    free(label);
    for (size_t i = 0; i < changed && i < MOST_NAMES; i++)
        if (*first[i].name)
            print_row(&first[i], "  ", first[i].name);
    if (changed > MOST_NAMES)
        printf("%51sand %zu smaller changes\n", "", changed - MOST_NAMES);
    return true;
}

/* Frees the rows, and returns their sum. */
static struct row print_table(row_list *rows)
{
    fold(rows);
    printf("%11s %11s %11s %11s\n", "Before", "After", "Change", "Writable");
    struct row all = {0};
    bool has_changed = false;
    for (size_t first = 0, end = 0; first < rows->count; first = end) {
        for (; end < rows->count && compare_groups(&rows->items[first], &rows->items[end]) == 0;
             end++)
            add_to(&all, &rows->items[end]);
        has_changed |= print_group(&rows->items[first], &rows->items[end]);
    }
    print_row(&all, "", has_changed ? "in all" : "in all: no change");
    free(rows->items);
    return all;
}

static bool has_budget(const struct budgets *budgets)
{
    return budgets->reachable.text || budgets->writable.text;
}

/*
 * A report without `pages` has them in its hardware's `intervals`, and nothing finer. The other
 * report's pages are then its like.
 */
static row_list read_hardware(const struct saved *saved, const struct options *options)
{
    row_list rows = {0};
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        const struct saved *report = &saved[side];
        if (!cJSON_IsArray(report->hardware) && has_budget(&options->hardware_budgets))
            refuse("%s: it has no hardware.intervals to hold to a budget", report->path);
        bool is_coarse = report->pages && !saved[!side].pages;
        read_rows(report->path, is_coarse ? "hardware.pages" : "hardware.intervals",
                  is_coarse ? report->pages : report->hardware, side, &rows);
    }
    return rows;
}

static void print_hardware_heading(const struct saved *saved)
{
    printf("\nHardware lets it touch%s: ",
           saved[BEFORE].pages && saved[AFTER].pages ? "" : ", in whole pages");
    const char *before = saved[BEFORE].rule ?: "", *after = saved[AFTER].rule ?: "";
    put_name(stdout, before, 0);
    if (strcmp(before, after) != 0) {
        fputs("; and then ", stdout);
        put_name(stdout, after, 0);
    }
    putchar('\n');
}

bool report_diff(const struct options *options)
{
    struct saved saved[SIDE_COUNT];
    row_list pointer_rows = {0};
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        saved[side] = read_report(options->operands[side]);
        read_rows(saved[side].path, "intervals", saved[side].intervals, side, &pointer_rows);
    }
    row_list hardware_rows = read_hardware(saved, options);

    fputs("What ", stdout);
    put_name(stdout, saved[BEFORE].from, 0);
    if (strcmp(saved[BEFORE].from, saved[AFTER].from) != 0) {
        fputs(" and then ", stdout);
        put_name(stdout, saved[AFTER].from, 0);
    }
    puts(" can reach, in bytes\n\nHolds pointers to");
    struct row pointers = print_table(&pointer_rows), hardware = {0};
    if (saved[BEFORE].hardware && saved[AFTER].hardware) {
        print_hardware_heading(saved);
        hardware = print_table(&hardware_rows);
    } else {
        free(hardware_rows.items);
    }
    put_standard_output("");

    /* Where keys set the limit, a wider policy is growth. With none, it was everything already. */
    bool follows_pointers =
        !has_budget(&options->hardware_budgets) && saved[BEFORE].has_keys && saved[AFTER].pages;
    bool pointers_hold = budgets_hold(&options->pointer_budgets, BY_POINTERS,
                                      &pointers.totals[BEFORE], pointers.totals[AFTER]);
    return budgets_hold(follows_pointers ? &options->pointer_budgets : &options->hardware_budgets,
                        BY_HARDWARE, &hardware.totals[BEFORE], hardware.totals[AFTER]) &&
           pointers_hold;
}
