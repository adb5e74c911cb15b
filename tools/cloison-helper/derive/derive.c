/* From what a run has shown to what its policy is to grant. */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "tools/cloison-helper/derive/run.h"

/* The runtime names an address in a variable, and may have had a name from a debug file. */
static void respell(const struct run *run, struct lesson *lesson)
{
    bool is_access = lesson->kind == DENIED_READ || lesson->kind == DENIED_WRITE;
    bool is_callback = lesson->kind == DENIED_FUNCTION && !run_export(run, lesson->name);
    const char **text = is_access ? &lesson->site : &lesson->name;
    struct place place =
        is_access || is_callback ? place_named(run, lesson->owner, *text) : (struct place){0};
    if (lesson->is_glob || !place.object || place.address == NO_ADDRESS)
        return;
    if (is_access && strcmp(lesson->name, "data") == 0)
        *text = place_variable(place);
    else if (place.object->elf.debug_file || (is_access && !is_heap_access(lesson)))
        *text = is_heap_access(lesson) ? place_site(place) : place_function(place);
}

static int compare_lessons(const void *left, const void *right)
{
    const struct lesson *a = left, *b = right;
    const char *texts[][2] = {
        {a->subject, b->subject}, {a->owner, b->owner}, {a->name, b->name}, {a->site, b->site}};
    int order = (int)a->kind - (int)b->kind;
    for (size_t i = 0; !order && i < COUNT_OF(texts); i++)
        order = strcmp(texts[i][0], texts[i][1]);
    return order;
}

/* Each process of a run reports afresh. */
static void drop_repeats(lesson_list *lessons)
{
    if (lessons->count)
        qsort(lessons->items, lessons->count, sizeof *lessons->items, compare_lessons);
    size_t kept = 0;
    list_each (lesson, lessons)
        if (!lesson->is_dropped && (!kept || compare_lessons(lesson, &lessons->items[kept - 1])))
            lessons->items[kept++] = *lesson;
    lessons->count = kept;
}

struct run *derive(const struct policy_table *given, lesson_list *lessons,
                   const lesson_list *builds)
{
    struct run *run = allocate_zeroed(sizeof *run);
    *run = (struct run){given, .seen = *lessons};
    run_read_objects(run, builds);
    drop_repeats(&run->seen);
    derive_limits(run);
    derive_untried(run);
    derive_handings(run);
    derive_blocks(run);
    derive_locals(run);
    derive_sites(run);
    derive_borrowed(run);
    derive_imports(run);
    derive_paths(run);
    derive_cage_limits(run);
    *lessons = run->derived;
    list_each (lesson, &run->seen) {
        respell(run, lesson);
        list_add(lessons, *lesson);
    }
    drop_repeats(lessons);
    return run;
}
