/* Shortest paths. Places are in the order of their distance, so the first that fits is nearest. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "tools/cheritree/report/output.h"
#include "tools/cheritree/report/report.h"

/* Of a longer path, only this many steps are printed at each end. */
#define STEPS_AT_AN_END 12UL

static struct span span_at(const char *target)
{
    char *end;
    errno = 0;
    uint64_t address = strtoull(target, &end, 0);
    if (*end || errno)
        refuse("--why %s: there is no such compartment, and it is no address", target);
    return (struct span){address, address + 1, 0};
}

static bool touches(const struct place *place, const span_list *spans)
{
    list_each (span, spans)
        if (place->start < span->end && span->start < place->end)
            return true;
    return false;
}

struct question why_ask(const struct snapshot *snapshot, const char *target)
{
    int owner = snapshot_owner_named(snapshot, target);
    span_list spans = {0};
    if (owner == NO_OWNER && isdigit((unsigned char)*target))
        list_add(&spans, span_at(target));
    else if (owner == NO_OWNER)
        snapshot->source->locate(snapshot, target, &spans);
    if (owner == NO_OWNER && !spans.count)
        refuse("--why %s: there is no compartment or symbol of that name", target);

    struct question question = {target, NO_PLACE, NO_PLACE};
    for (uint32_t i = 0; i < snapshot->places.count && question.nearest_writable == NO_PLACE; i++) {
        const struct place *place = &snapshot->places.items[i];
        if (place->owner != owner && !touches(place, &spans))
            continue;
        question.nearest = question.nearest == NO_PLACE ? i : question.nearest;
        question.nearest_writable = place->permissions & MAY_WRITE ? i : NO_PLACE;
    }
    free(spans.items);
    return question;
}

place_list path_to(const struct snapshot *snapshot, uint32_t place)
{
    place_list path = {0};
    for (; place < FROM_REGISTER; place = snapshot->places.items[place].parent)
        list_add(&path, place);
    for (size_t i = 0; i < path.count / 2; i++) {
        uint32_t last = path.items[path.count - 1 - i];
        path.items[path.count - 1 - i] = path.items[i];
        path.items[i] = last;
    }
    return path;
}

static void print_step(FILE *file, const struct snapshot *snapshot, uint32_t index, size_t number)
{
    const struct place *place = &snapshot->places.items[index];
    struct step step = snapshot->source->explain(snapshot, index);
    if (step.holder) {
        fprintf(file, "%3zu. ", number);
        put_name(file, step.holder, 0);
        fprintf(file, " = %#lx\n       -> ", place->pointer);
    } else {
        fputs("     It starts with ", file);
    }
    put_name(file, step.target, 0);
    fputs(" (", file);
    put_name(file, snapshot->owners.items[place->owner], 0);
    fprintf(file, ", %s, %s)\n", permissions_name(place->permissions),
            size_text(place->end - place->start).text);
    free(step.holder);
    free(step.target);
}

static void print_path(FILE *file, const struct snapshot *snapshot, uint32_t place)
{
    place_list path = path_to(snapshot, place);
    size_t first = !path.count || snapshot->places.items[*path.items].parent == FROM_REGISTER;
    size_t length = path.count + first - 1;
    if (length)
        fprintf(file, " has %zu pointer%s:\n", length, length == 1 ? "" : "s");
    else
        fputs(" needs no pointer:\n", file);
    for (size_t i = 0; i < path.count; i++) {
        if (i == STEPS_AT_AN_END && path.count > 2 * STEPS_AT_AN_END + 1) {
            fprintf(file, "     ... %zu more ...\n", path.count - 2 * STEPS_AT_AN_END);
            i = path.count - STEPS_AT_AN_END;
        }
        print_step(file, snapshot, path.items[i], i + first);
    }
    free(path.items);
}

void why_print(FILE *file, const struct snapshot *snapshot, const struct question *question)
{
    bool is_reached = question->nearest != NO_PLACE;
    fputs(is_reached ? "\nThe shortest path to " : "\nNo path leads to ", file);
    put_name(file, question->target, 0);
    if (!is_reached) {
        fputs(": it is not reachable.\n", file);
        return;
    }
    print_path(file, snapshot, question->nearest);
    if (question->nearest_writable != question->nearest && question->nearest_writable != NO_PLACE) {
        fputs("The shortest one that lets it write", file);
        print_path(file, snapshot, question->nearest_writable);
    }
}
