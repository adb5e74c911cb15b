#include "tools/cheritree/report/paths.h"

#include <stdlib.h>

#include "tools/cheritree/report/output.h"

const struct position *positions_of(const struct snapshot *snapshot)
{
    static struct position *positions;
    if (positions)
        return positions;
    positions = allocate_zeroed(snapshot->places.count * sizeof *positions);
    for (uint32_t i = 0; i < snapshot->places.count; i++) {
        const struct place *place = &snapshot->places.items[i];
        uint32_t depth = place_has_parent(place) ? positions[place->parent].depth + 1
                                                 : place->parent == FROM_REGISTER;
        positions[i].depth = depth;
        positions[i].anchor = depth < STEPS_AT_AN_END ? i : positions[place->parent].anchor;
    }
    return positions;
}

/* Takes `last_steps` steps back, and then leaves out all but the first few. */
static place_list trace_back(const struct snapshot *snapshot, uint32_t place, size_t last_steps)
{
    place_list path = {0};
    while (place < FROM_REGISTER) {
        list_add(&path, place);
        place = snapshot->places.items[place].parent;
        if (path.count == last_steps && place < FROM_REGISTER)
            place = positions_of(snapshot)[place].anchor;
    }
    for (size_t i = 0; i < path.count / 2; i++) {
        uint32_t last = path.items[path.count - 1 - i];
        path.items[path.count - 1 - i] = path.items[i];
        path.items[i] = last;
    }
    return path;
}

place_list path_to(const struct snapshot *snapshot, uint32_t place)
{
    return trace_back(snapshot, place, SIZE_MAX);
}

place_list path_ends(const struct snapshot *snapshot, uint32_t place)
{
    return trace_back(snapshot, place, STEPS_AT_AN_END);
}

static void print_step(FILE *file, const struct snapshot *snapshot, uint32_t index, uint32_t number)
{
    const struct place *place = &snapshot->places.items[index];
    struct step step = snapshot->source->explain(snapshot, index);
    if (step.holder) {
        fprintf(file, "%3u. ", number);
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

void path_print(FILE *file, const struct snapshot *snapshot, uint32_t place)
{
    const struct position *positions = positions_of(snapshot);
    uint32_t length = positions[place].depth, previous = 0;
    if (length)
        fprintf(file, " has %u pointer%s:\n", length, length == 1 ? "" : "s");
    else
        fputs(" needs no pointer:\n", file);
    place_list path = path_ends(snapshot, place);
    list_each (index, &path) {
        uint32_t depth = positions[*index].depth;
        if (depth > previous + 1)
            fprintf(file, "     ... %u more ...\n", depth - previous - 1);
        print_step(file, snapshot, *index, previous = depth);
    }
    free(path.items);
}
