/*
 * A library that runs with its caller's rights keeps its state through shares. If a run has shown
 * it to write some, the functions that were called get what their other paths may write, such as
 * the buffer of a log.
 */
#include <stdlib.h>
#include <string.h>

#include "tools/cloison-helper/derive/run.h"

#define DEEPEST_CALL 3

struct walk {
    struct run *run;
    const char *subject;
    struct loaded *library;
    uint8_t *depths; /* For each function, how many more calls were followed from it. */
};

// NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST_CALL
static void walk_function(struct walk *walk, uint32_t address, uint8_t depth)
{
    struct loaded *library = walk->library;
    const struct listing *listing = depth ? loaded_function(library, address) : NULL;
    if (!listing || walk->depths[listing - library->listings] >= depth)
        return;
    walk->depths[listing - library->listings] = depth;
    list_each (step, &listing->steps) {
        struct operand named = step->to.kind == OPERAND_OBJECT ? step->to : step->from;
        bool is_read = step->to.kind != OPERAND_OBJECT && named.is_in_memory;
        const struct relocation *stored =
            named.kind == OPERAND_OBJECT && is_read
                ? object_relocation_at(&library->elf, (uint32_t)named.offset)
                : step->slot;
        if (stored)
            walk_function(walk, stored->target, depth - 1);
        else if (listing_calls(listing, step))
            walk_function(walk, step->target, depth - 1);
        if (named.kind == OPERAND_OBJECT && !is_read && loaded_is_variable(library, named.offset))
            list_add(&walk->run->derived,
                     {DENIED_WRITE, walk->subject, library->compartment, "data",
                      .site = place_variable((struct place){library, (uint32_t)named.offset})});
    }
}

static void walk_library(struct run *run, const char *subject, struct loaded *library)
{
    loaded_survey(library);
    struct walk walk = {run, subject, library, allocate_zeroed(library->unwind.functions.count)};
    list_each (call, &run->seen) {
        const struct export *export =
            call->kind == DENIED_FUNCTION && strcmp(call->subject, subject) == 0
                ? run_export(run, call->name)
                : NULL;
        if (export && export->object == library)
            walk_function(&walk, export->symbol->address, DEEPEST_CALL);
    }
    free(walk.depths);
}

void derive_borrowed(struct run *run)
{
    const struct lesson *last = NULL;
    list_each (write, &run->seen) {
        if (write->kind != DENIED_WRITE || write->is_dropped || strcmp(write->name, "data") != 0 ||
            (last && strcmp(last->subject, write->subject) == 0 &&
             strcmp(last->owner, write->owner) == 0))
            continue;
        last = write;
        list_each (object, &run->objects)
            if ((*object)->role == LOADED_BORROWING &&
                strcmp((*object)->compartment, write->owner) == 0)
                walk_library(run, write->subject, *object);
    }
}
