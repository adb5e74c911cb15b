/* There may be millions of intervals, so they are written as they come, one to a line. */
#include <stdlib.h>

#include "policy/files/memory.h"
#include "tools/cheritree/ranges.h"
#include "tools/cheritree/report/output.h"
#include "tools/cheritree/report/report.h"

#define LOOKAHEAD 8

static void put_text(FILE *file, const char *key, const char *text)
{
    fprintf(file, ", \"%s\": ", key);
    put_json(file, text);
}

static const char *boolean(bool value)
{
    return value ? "true" : "false";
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

static void put_verdicts(FILE *file, bool is_reachable, unsigned permissions, unsigned hardware)
{
    fprintf(file, ", \"reachable\": %s, \"permissions\": \"%s\", \"hardware_permissions\": \"%s\"",
            boolean(is_reachable), permissions_name(permissions), permissions_name(hardware));
}

/* Frees the path. */
static void put_path(FILE *file, const struct snapshot *snapshot, place_list path)
{
    fputs(", \"path\": [", file);
    list_each (index, &path) {
        const struct place *place = &snapshot->places.items[*index];
        struct step step = snapshot->source->explain(snapshot, *index);
        open_span(file, index == path.items,
                  (struct span){place->start, place->end, place->permissions, 0, 0});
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

/* Neighbours mostly differ only in their bounds, so the rest of the line is kept. */
static void put_intervals(FILE *file, const struct snapshot *snapshot)
{
    struct interval kept = {0};
    struct place kept_place = {0};
    const char *kept_name = NULL;
    char *rest = NULL;
    size_t length = 0;
    list_each (interval, &snapshot->intervals) {
        const struct place *place = place_of(snapshot, interval);
        const char *name = snapshot->source->name(snapshot, place);
        if (list_end(&snapshot->intervals) - interval > LOOKAHEAD)
            __builtin_prefetch(&place_of(snapshot, interval + LOOKAHEAD)->owner);
        if (!rest || name != kept_name || place->owner != kept_place.owner ||
            place->kind != kept_place.kind || interval->permissions != kept.permissions ||
            interval->hardware_permissions != kept.hardware_permissions) {
            free(rest);
            FILE *line = policy_checked(open_memstream(&rest, &length));
            put_text(line, "permissions", permissions_name(interval->permissions));
            put_identity(line, snapshot, place);
            put_text(line, "hardware_permissions",
                     permissions_name(interval->hardware_permissions));
            fclose(line);
            kept = *interval;
            kept_place = *place;
            kept_name = name;
        }
        fprintf(file, "%s\n  {\"start\": \"0x%lx\", \"end\": \"0x%lx\"%s}",
                interval == snapshot->intervals.items ? "" : ",", interval->start, interval->end,
                rest);
    }
    free(rest);
}

static void put_copy(FILE *file, const struct snapshot *snapshot, const struct copy *copy)
{
    static const char *const states[] = {"live", "freed", "unused", "runtime", "unknown"};
    char *description = snapshot->source->describe(snapshot, copy);
    fprintf(file, "\n  {\"address\": \"0x%lx\"", copy->start);
    put_text(file, "owner", snapshot->owners.items[copy->owner]);
    fprintf(file, ", \"kind\": \"%s\", \"state\": \"%s\"", kind_name(copy->kind),
            states[copy->state]);
    put_text(file, "description", description);
    put_verdicts(file, copy->place != NO_PLACE, copy->permissions, copy->hardware_permissions);
    if (copy->place != NO_PLACE)
        fprintf(file, ", \"pointers\": %u", positions_of(snapshot)[copy->place].depth);
    put_path(file, snapshot, path_ends(snapshot, copy->place));
    fputc('}', file);
    free(description);
}

static void put_secrets(FILE *file, const struct snapshot *snapshot)
{
    list_each (secret, &snapshot->secrets) {
        fprintf(file, "%s{\"readable\": %s", secret == snapshot->secrets.items ? "" : ",\n ",
                boolean(find_can_read(secret)));
        put_text(file, "file", secret->file);
        fputs(", \"copies\": [", file);
        list_each (copy, &secret->copies) {
            fputs(copy == secret->copies.items ? "" : ",", file);
            put_copy(file, snapshot, copy);
        }
        fputs("]}", file);
    }
}

static void put_hardware(FILE *file, const struct snapshot *snapshot)
{
    put_totals(file, snapshot->hardware_totals);
    fprintf(file, ", \"isolated\": %s", boolean(snapshot->is_isolated));
    put_text(file, "rule", snapshot->hardware_rule);
    char **owners = allocate_zeroed(snapshot->owners.count * sizeof *owners);
    for (size_t i = 0, length; i < snapshot->owners.count; i++) {
        FILE *text = policy_checked(open_memstream(&owners[i], &length));
        put_text(text, "owner", snapshot->owners.items[i]);
        fclose(text);
    }
    fputs(", \"intervals\": [", file);
    list_each (span, &snapshot->hardware) {
        open_span(file, span == snapshot->hardware.items, *span);
        fprintf(file, "%s, \"kind\": \"%s\"}", owners[span->owner], kind_name(span->kind));
    }
    fputs("],\n \"pages\": [", file);
    list_each (span, &snapshot->pages) {
        open_span(file, span == snapshot->pages.items, *span);
        fputc('}', file);
    }
    fputc(']', file);
    for (size_t i = 0; i < snapshot->owners.count; i++)
        free(owners[i]);
    free(owners);
}

void write_json(FILE *file, const struct report *report)
{
    const struct snapshot *snapshot = report->snapshot;
    fprintf(file, "{\"version\": %d", REPORT_VERSION);
    put_text(file, "from", snapshot->owners.items[snapshot->from]);
    put_text(file, "moment", snapshot->moment);
    fprintf(file, ", \"exact\": %s,\n ", boolean(snapshot->is_exact));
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
        put_verdicts(file, question->nearest != NO_PLACE, question->permissions,
                     question->hardware_permissions);
        put_path(file, snapshot, path_to(snapshot, question->nearest));
        fputc('}', file);
    }
    fputs("],\n \"find\": [", file);
    put_secrets(file, snapshot);
    fputs("],\n \"intervals\": [", file);
    put_intervals(file, snapshot);
    fputs("],\n \"hardware\": {", file);
    put_hardware(file, snapshot);
    fputs("}}\n", file);
}
