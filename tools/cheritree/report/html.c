/* One page that needs nothing else: the picture, the intervals and paths as JSON, and page.js. */
#include <stdlib.h>

#include "tools/cheritree/report/output.h"
#include "tools/cheritree/report/spectrum.h"

/* Beyond those that marks stand for, a browser is given the largest intervals only. */
#define MOST_INTERVALS 20000
/* Of a longer path, the page has at least this many steps at each end. */
#define STEPS_AT_AN_END 12

#define INCLUDE_TEXT(name, file)                                                                   \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"tools/cheritree/report/" file "\"\n"       \
            ".byte 0\n.popsection")

extern const char page_style[], page_body[], page_script[];
INCLUDE_TEXT(page_style, "page.css");
INCLUDE_TEXT(page_body, "page.html");
INCLUDE_TEXT(page_script, "page.js");

struct position {
    uint32_t depth;  /* Pointers from a root. */
    uint32_t anchor; /* Where the first steps of its path end. */
    bool is_wanted;
};

static int compare_sizes(const void *left, const void *right, void *argument)
{
    const struct interval *intervals = argument;
    const struct interval *a = &intervals[*(const uint32_t *)left];
    const struct interval *b = &intervals[*(const uint32_t *)right];
    uint64_t a_bytes = a->end - a->start, b_bytes = b->end - b->start;
    return a_bytes != b_bytes ? (a_bytes < b_bytes) - (a_bytes > b_bytes)
                              : (a->place > b->place) - (a->place < b->place);
}

static bool *choose_intervals(const struct snapshot *snapshot, const place_list *marked)
{
    size_t count = snapshot->intervals.count;
    bool *is_chosen = allocate_zeroed(count);
    uint32_t *order = allocate_zeroed(count * sizeof *order);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, compare_sizes, snapshot->intervals.items);
    for (size_t i = 0; i < count && i < MOST_INTERVALS; i++)
        is_chosen[order[i]] = true;
    list_each (index, marked)
        is_chosen[*index] = true;
    free(order);
    return is_chosen;
}

static struct position *find_positions(const struct snapshot *snapshot)
{
    struct position *positions = allocate_zeroed(snapshot->places.count * sizeof *positions);
    for (uint32_t i = 0; i < snapshot->places.count; i++) {
        const struct place *place = &snapshot->places.items[i];
        uint32_t depth = place_has_parent(place) ? positions[place->parent].depth + 1
                                                 : place->parent == FROM_REGISTER;
        positions[i].depth = depth;
        positions[i].anchor = depth < STEPS_AT_AN_END ? i : positions[place->parent].anchor;
    }
    return positions;
}

static void want_steps(const struct snapshot *snapshot, struct position *positions, uint32_t place)
{
    for (size_t count = 0; count < STEPS_AT_AN_END && place < FROM_REGISTER; count++) {
        positions[place].is_wanted = true;
        place = snapshot->places.items[place].parent;
    }
}

static void put_intervals(FILE *file, const struct snapshot *snapshot, const bool *is_chosen,
                          struct position *positions)
{
    const char *separator = "";
    for (size_t i = 0; i < snapshot->intervals.count; i++) {
        const struct interval *interval = &snapshot->intervals.items[i];
        const struct place *place = place_of(snapshot, interval);
        if (!is_chosen[i])
            continue;
        want_steps(snapshot, positions, interval->place);
        want_steps(snapshot, positions, positions[interval->place].anchor);
        fprintf(file, "%s\n[%zu,\"%#lx\",%lu,\"%s\",\"%s\",%u,\"%s\",%u,", separator, i,
                interval->start, interval->end - interval->start,
                permissions_name(interval->permissions),
                permissions_name(interval->hardware_permissions), place->owner,
                kind_name(place->kind), interval->place);
        put_json(file, snapshot->source->name(snapshot, place));
        fputc(']', file);
        separator = ",";
    }
}

static void put_steps(FILE *file, const struct snapshot *snapshot, const struct position *positions)
{
    const char *separator = "";
    for (uint32_t i = 0; i < snapshot->places.count; i++) {
        const struct place *place = &snapshot->places.items[i];
        if (!positions[i].is_wanted)
            continue;
        struct step step = snapshot->source->explain(snapshot, i);
        fprintf(file, "%s\n[%u,%ld,%u,%u,\"%#lx\",%u,\"%s\",", separator, i,
                place_has_parent(place) ? (long)place->parent : -1, positions[i].depth,
                positions[i].anchor, place->pointer, place->owner,
                permissions_name(place->permissions));
        put_json(file, step.holder);
        fputc(',', file);
        put_json(file, step.target);
        fputc(']', file);
        free(step.holder);
        free(step.target);
        separator = ",";
    }
}

static void put_names(FILE *file, const char *key, const name_list *names)
{
    fprintf(file, "\"%s\":[", key);
    list_each (name, names) {
        fputs(name == names->items ? "" : ",", file);
        put_json(file, *name);
    }
    fputs("],\n", file);
}

void write_html(FILE *file, const struct report *report)
{
    const struct snapshot *snapshot = report->snapshot;
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width\">\n<title>What ",
          file);
    put_xml(file, snapshot->owners.items[snapshot->from]);
    fprintf(file, " can reach</title>\n<style>\n%s</style>\n<div id=\"spectrum\">\n", page_style);
    place_list marked = spectrum_draw(file, snapshot);
    fprintf(file, "</div>\n%s<script id=\"snapshot\" type=\"application/json\">\n", page_body);

    bool *is_chosen = choose_intervals(snapshot, &marked);
    struct position *positions = find_positions(snapshot);
    fprintf(file, "{\"version\":%d,\"count\":%zu,", REPORT_VERSION, snapshot->intervals.count);
    put_names(file, "owners", &snapshot->owners);
    put_names(file, "caveats", &snapshot->caveats);
    fputs("\"intervals\":[", file);
    put_intervals(file, snapshot, is_chosen, positions);
    fputs("],\n\"steps\":[", file);
    put_steps(file, snapshot, positions);
    fprintf(file, "]}\n</script>\n<script>\n%s</script>\n</html>\n", page_script);
    free(positions);
    free(is_chosen);
    free(marked.items);
}
