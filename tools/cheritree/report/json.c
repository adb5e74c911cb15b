/* There may be millions of intervals, so they are written as they come, one to a line. */
#include <stdlib.h>

#include "tools/cheritree/report/output.h"
#include "tools/cheritree/report/report.h"

static void put_text(FILE *file, const char *key, const char *text)
{
    fprintf(file, ", \"%s\": ", key);
    put_json(file, text);
}

static void put_totals(FILE *file, struct totals totals)
{
    fprintf(file, "\"reachable_bytes\": %lu, \"writable_bytes\": %lu", totals.reachable,
            totals.writable);
}

static void open_span(FILE *file, bool is_first, struct span span)
{
    fprintf(file, "%s\n  {\"start\": \"0x%lx\", \"end\": \"0x%lx\", \"permissions\": \"%s\"",
            is_first ? "" : ",", span.start, span.end, permissions_name(span.permissions));
}

static void put_identity(FILE *file, const struct snapshot *snapshot, const struct place *place)
{
    put_text(file, "owner", snapshot->owners.items[place->owner]);
    fprintf(file, ", \"kind\": \"%s\"", kind_name(place->kind));
    put_text(file, "name", snapshot->source->name(snapshot, place));
}

static void put_path(FILE *file, const struct snapshot *snapshot, uint32_t last)
{
    place_list path = last == NO_PLACE ? (place_list){0} : path_to(snapshot, last);
    fprintf(file, ", \"reachable\": %s, \"path\": [", path.count ? "true" : "false");
    list_each (index, &path) {
        const struct place *place = &snapshot->places.items[*index];
        struct step step = snapshot->source->explain(snapshot, *index);
        open_span(file, index == path.items,
                  (struct span){place->start, place->end, place->permissions});
        put_identity(file, snapshot, place);
        put_text(file, "description", step.target);
        put_text(file, "holder", step.holder);
        if (step.holder)
            fprintf(file, ", \"pointer\": \"0x%lx\"", place->pointer);
        fputc('}', file);
        free(step.holder);
        free(step.target);
    }
    fputc(']', file);
    free(path.items);
}

void write_json(FILE *file, const struct report *report)
{
    const struct snapshot *snapshot = report->snapshot;
    fprintf(file, "{\"version\": %d", REPORT_VERSION);
    put_text(file, "from", snapshot->owners.items[snapshot->from]);
    put_text(file, "moment", snapshot->moment);
    fprintf(file, ", \"exact\": %s,\n ", snapshot->is_exact ? "true" : "false");
    put_totals(file, snapshot->totals);

    fputs(",\n \"caveats\": [", file);
    list_each (caveat, &snapshot->caveats) {
        fputs(caveat == snapshot->caveats.items ? "" : ", ", file);
        put_json(file, *caveat);
    }
    fputs("],\n \"why\": [", file);
    list_each (question, &report->questions) {
        fprintf(file, "%s{\"target\": ", question == report->questions.items ? "" : ",\n ");
        put_json(file, question->target);
        put_path(file, snapshot, question->nearest);
        fputc('}', file);
    }
    fputs("],\n \"intervals\": [", file);
    list_each (interval, &snapshot->intervals) {
        open_span(file, interval == snapshot->intervals.items,
                  (struct span){interval->start, interval->end, interval->permissions});
        put_identity(file, snapshot, place_of(snapshot, interval));
        fprintf(file, ", \"hardware_permissions\": \"%s\"}",
                permissions_name(interval->hardware_permissions));
    }
    fputs("],\n \"hardware\": {", file);
    put_totals(file, snapshot->hardware_totals);
    put_text(file, "rule", snapshot->hardware_rule);
    fputs(", \"intervals\": [", file);
    list_each (span, &snapshot->hardware) {
        open_span(file, span == snapshot->hardware.items, *span);
        fputc('}', file);
    }
    fputs("]}}\n", file);
}
