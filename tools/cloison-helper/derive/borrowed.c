/*
 * A library that runs with its caller's rights keeps its state through shares. If a run has shown
 * it to write some, the functions that were called get what their other paths may write, such as
 * the buffer of a log. If it serves that caller alone, its variables are as good as the caller's,
 * and every function that the caller imports gets what it may write.
 */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "tools/cloison-helper/derive/run.h"

#define DEEPEST_CALL 3
#define DEEPEST_CALL_ALONE 6
#define LATER_CALLERS "@(*atexit*|on_exit|*pthread_@(create|key_create|atfork)|*_M_start_thread*)"

struct walk {
    struct run *run;
    const char *subject;
    struct loaded *library;
    bool is_alone;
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

static bool is_called(const struct run *run, const char *subject, const struct export *function)
{
    list_each (call, &run->seen)
        if (call->kind == DENIED_FUNCTION && strcmp(call->subject, subject) == 0 &&
            strcmp(call->name, function->symbol->name) == 0)
            return true;
    return false;
}

static bool was_written(const struct run *run, const char *subject, const struct loaded *library)
{
    list_each (write, &run->seen)
        if (write->kind == DENIED_WRITE && !write->is_dropped && strcmp(write->name, "data") == 0 &&
            strcmp(write->subject, subject) == 0 && strcmp(write->owner, library->compartment) == 0)
            return true;
    return false;
}

static bool has_own_callers(const struct elf_object *elf)
{
    list_each (symbol, &elf->dynamic_symbols)
        if (!symbol->defined && fnmatch(LATER_CALLERS, symbol->name, FNM_EXTMATCH) == 0)
            return true;
    /* The compiler gives every library one destructor. */
    return dynamic_value(&elf->dynamic, DT_FINI_ARRAYSZ) > sizeof(uint64_t);
}

/* Whether its code runs only with the subject's rights, once its constructors have. */
static bool serves_alone(const struct run *run, const char *subject, const struct loaded *library)
{
    list_each (object, &run->objects)
        if (*object != library && strcmp((*object)->compartment, subject) != 0 &&
            loaded_imports_from(run, *object, library->compartment))
            return false;
    return run->has_all_objects && run_learns(run, subject) && !has_own_callers(&library->elf);
}

static void walk_library(struct run *run, const char *subject, struct loaded *library)
{
    bool has_written = was_written(run, subject, library);
    struct walk walk = {run, subject, library, .depths = NULL};
    list_each (client, &run->objects)
        list_each (import, &(*client)->imports) {
            if (import->definer != library || strcmp((*client)->compartment, subject) != 0)
                continue;
            if (!walk.depths) {
                walk.is_alone = serves_alone(run, subject, library);
                if (!walk.is_alone && !has_written)
                    return;
                loaded_survey(library);
                walk.depths = allocate_zeroed(library->unwind.functions.count);
            }
            const struct export *function = run_export(run, import->slot->symbol->name);
            if (walk.is_alone || is_called(run, subject, function))
                walk_function(&walk, function->symbol->address,
                              walk.is_alone ? DEEPEST_CALL_ALONE : DEEPEST_CALL);
        }
    free(walk.depths);
}

void derive_borrowed(struct run *run)
{
    list_each (client, &run->objects) {
        const char *name = (*client)->compartment;
        if (run_first_object(run, name) != *client || !run_confines(run, name))
            continue;
        list_each (library, &run->objects)
            if ((*library)->role == LOADED_BORROWING)
                walk_library(run, name, *library);
    }
}
