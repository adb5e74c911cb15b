/* One page that needs nothing else: the picture, the intervals and paths as JSON, and page.js. */
#include <stdlib.h>

#include "tools/cheritree/report/output.h"
#include "tools/cheritree/report/spectrum.h"

/* Beyond those that marks stand for, a browser is given the largest intervals only. */
#define MOST_INTERVALS 20000
#define MOST_COPIES_SHOWN 1000

#define INCLUDE_TEXT(name, file)                                                                   \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"tools/cheritree/report/" file "\"\n"       \
            ".byte 0\n.popsection")

extern const char page_style[], page_body[], page_script[];
INCLUDE_TEXT(page_style, "page.css");
INCLUDE_TEXT(page_body, "page.html");
INCLUDE_TEXT(page_script, "page.js");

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

static void want_path(const struct snapshot *snapshot, bool *is_wanted, uint32_t place)
{
    place_list path = path_ends(snapshot, place);
    list_each (index, &path)
        is_wanted[*index] = true;
    free(path.items);
}

static void put_intervals(FILE *file, const struct snapshot *snapshot, const bool *is_chosen,
                          bool *is_wanted)
{
    const char *separator = "";
    for (size_t i = 0; i < snapshot->intervals.count; i++) {
        const struct interval *interval = &snapshot->intervals.items[i];
        const struct place *place = place_of(snapshot, interval);
        if (!is_chosen[i])
            continue;
        want_path(snapshot, is_wanted, interval->place);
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

static void put_steps(FILE *file, const struct snapshot *snapshot, const bool *is_wanted)
{
    const struct position *positions = positions_of(snapshot);
    const char *separator = "";
    for (uint32_t i = 0; i < snapshot->places.count; i++) {
        const struct place *place = &snapshot->places.items[i];
        if (!is_wanted[i])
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

static void put_tallies(FILE *file, const struct snapshot *snapshot)
{
    owner_list owners = owners_reached(snapshot, BY_HARDWARE);
    list_each (owner, &owners) {
        const struct tally *tally = &snapshot->tallies[*owner];
        fprintf(file, "%s\n[%u,%lu,%lu,%lu,%lu]", owner == owners.items ? "" : ",", *owner,
                tally->totals.reachable, tally->totals.writable, tally->hardware.reachable,
                tally->hardware.writable);
    }
    free(owners.items);
}

/* An answer is a sentence, and a row for each thing that it speaks of. Frees the sentence. */
static void open_answer(FILE *file, bool is_first, char *sentence)
{
    fprintf(file, "%s\n[", is_first ? "" : ",");
    put_json(file, sentence);
    fputs(",[", file);
    free(sentence);
}

static void put_answer_row(FILE *file, unsigned permissions, unsigned hardware, uint32_t place,
                           const char *owner, const char *name)
{
    fprintf(file, "[\"%s\",\"%s\",%ld,", permissions_name(permissions), permissions_name(hardware),
            place == NO_PLACE ? -1 : (long)place);
    put_json(file, owner);
    fputc(',', file);
    put_json(file, name);
    fputc(']', file);
}

static void put_questions(FILE *file, const struct report *report, bool *is_wanted)
{
    const struct snapshot *snapshot = report->snapshot;
    list_each (question, &report->questions) {
        char *hardware = why_hardware(snapshot, question);
        open_answer(
            file, question == report->questions.items,
            policy_format("%s holds %s pointer to %s. %s", snapshot->owners.items[snapshot->from],
                          question->nearest == NO_PLACE ? "no" : "a", question->target, hardware));
        free(hardware);
        put_answer_row(
            file, question->permissions, question->hardware_permissions, question->nearest,
            question->nearest == NO_PLACE
                ? ""
                : snapshot->owners.items[snapshot->places.items[question->nearest].owner],
            question->target);
        fputs("]]", file);
        want_path(snapshot, is_wanted, question->nearest);
    }
}

static void put_secrets(FILE *file, const struct report *report, bool *is_wanted)
{
    const struct snapshot *snapshot = report->snapshot;
    list_each (secret, &snapshot->secrets) {
        open_answer(file, !report->questions.count && secret == snapshot->secrets.items,
                    find_conclusion(snapshot, secret));
        for (size_t i = 0; i < secret->copies.count && i < MOST_COPIES_SHOWN; i++) {
            const struct copy *copy = &secret->copies.items[i];
            char *where = snapshot->source->describe(snapshot, copy);
            char *name = policy_format("the copy at %#lx: %s", copy->start, where);
            fputs(i ? ",\n" : "", file);
            put_answer_row(file, copy->permissions, copy->hardware_permissions, copy->place,
                           snapshot->owners.items[copy->owner], name);
            want_path(snapshot, is_wanted, copy->place);
            free(name);
            free(where);
        }
        fputs("]]", file);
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
    fprintf(file,
            " can reach</title>\n<style>\n%s</style>\n<main>\n<section "
            "id=\"answers\"></section>\n<div id=\"spectrum\">\n",
            page_style);
    place_list marked = spectrum_draw(file, snapshot);
    fprintf(file, "</div>\n%s<script id=\"snapshot\" type=\"application/json\">\n", page_body);

    bool *is_chosen = choose_intervals(snapshot, &marked);
    bool *is_wanted = allocate_zeroed(snapshot->places.count);
    fprintf(file, "{\"version\":%d,\"count\":%zu,", REPORT_VERSION, snapshot->intervals.count);
    put_names(file, "owners", &snapshot->owners);
    put_names(file, "caveats", &snapshot->caveats);
    fputs("\"intervals\":[", file);
    put_intervals(file, snapshot, is_chosen, is_wanted);
    fputs("],\n\"tallies\":[", file);
    put_tallies(file, snapshot);
    fputs("],\n\"answers\":[", file);
    put_questions(file, report, is_wanted);
    put_secrets(file, report, is_wanted);
    fputs("],\n\"steps\":[", file);
    put_steps(file, snapshot, is_wanted);
    fprintf(file, "]}\n</script>\n<script>\n%s</script>\n</html>\n", page_script);
    free(is_wanted);
    free(is_chosen);
    free(marked.items);
}
