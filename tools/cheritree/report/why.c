/* Shortest paths. Places are in the order of their distance, so the first that fits is nearest. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "tools/cheritree/report/output.h"
#include "tools/cheritree/report/report.h"

static struct span span_at(const char *target)
{
    char *end;
    errno = 0;
    uint64_t address = strtoull(target, &end, 0);
    if (*end || errno)
        refuse("--why %s: there is no such compartment, and it is no address", target);
    return (struct span){.start = address, .end = address + 1};
}

static bool touches(const struct place *place, const span_list *spans)
{
    list_each (span, spans)
        if (place->start < span->end && span->start < place->end)
            return true;
    return false;
}

static unsigned hardware_allows(const struct snapshot *snapshot, int owner, const span_list *spans)
{
    const struct source *source = snapshot->source;
    unsigned permissions = 0;
    list_each (span, spans)
        if (span->start < span->end &&
            !(source->is_retracted && source->is_retracted(snapshot, span->start)))
            permissions |= snapshot_hardware_allows(snapshot, span->start, span->end);
    if (owner != NO_OWNER)
        list_each (span, &snapshot->hardware)
            permissions |= span->owner == owner ? span->permissions : 0;
    return permissions;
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

    struct question question = {target,   owner, NO_PLACE,
                                NO_PLACE, 0,     hardware_allows(snapshot, owner, &spans)};
    for (uint32_t i = 0; i < snapshot->places.count && question.nearest_writable == NO_PLACE; i++) {
        const struct place *place = &snapshot->places.items[i];
        if (place->owner != owner && !touches(place, &spans))
            continue;
        question.permissions |= place->permissions;
        question.nearest = question.nearest == NO_PLACE ? i : question.nearest;
        question.nearest_writable = place->permissions & MAY_WRITE ? i : NO_PLACE;
    }
    free(spans.items);
    return question;
}

/* Code and constants are open to all, so a compartment's other memory is told apart. */
static char *hardware_for_owner(const struct snapshot *snapshot, int owner)
{
    uint64_t readable = 0, heap = 0, stack = 0;
    list_each (span, &snapshot->hardware) {
        uint64_t bytes =
            span->owner == owner && (span->permissions & MAY_READ) ? span->end - span->start : 0;
        readable += bytes;
        heap += span->kind == KIND_HEAP ? bytes : 0;
        stack += span->kind == KIND_STACK ? bytes : 0;
    }
    return policy_format(
        "The hardware lets it read %s of that compartment's memory (%s of heap, %s "
        "of stack), and write %s.",
        size_text(readable).text, size_text(heap).text, size_text(stack).text,
        size_text(snapshot->tallies[owner].hardware.writable).text);
}

char *why_hardware(const struct snapshot *snapshot, const struct question *question)
{
    unsigned allowed = question->hardware_permissions;
    if (question->owner != NO_OWNER)
        return hardware_for_owner(snapshot, question->owner);
    return policy_format("The hardware %s.", allowed & MAY_WRITE ? "lets it read and write there"
                                             : allowed & MAY_READ
                                                 ? "lets it read there, but not write"
                                                 : "does not let it read or write there");
}

void why_print(FILE *file, const struct snapshot *snapshot, const struct question *question)
{
    bool is_reached = question->nearest != NO_PLACE;
    fputs(is_reached ? "\nThe shortest path to " : "\nNo path leads to ", file);
    put_name(file, question->target, 0);
    if (is_reached)
        path_print(file, snapshot, question->nearest);
    else
        fputs(": it holds no pointer there.\n", file);
    if (question->nearest_writable != question->nearest && question->nearest_writable != NO_PLACE) {
        fputs("The shortest one that lets it write", file);
        path_print(file, snapshot, question->nearest_writable);
    }
    char *verdict = why_hardware(snapshot, question);
    fprintf(file, "%s\n", verdict);
    free(verdict);
}
