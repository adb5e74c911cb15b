/* What a run has shown cannot be confined. A policy that tried would stop that very run. */
#include <string.h>

#include "base/text.h"
#include "policy/shares.h"
#include "tools/cloison-helper/derive/run.h"

/* A confined library may load only confined ones. Returns whether it has added a reason. */
static bool spread_to_loader(struct run *run)
{
    list_each (note, &run->seen)
        if (note->kind == NOTED_LOADING && run_find(run, DENIED_OUTRIGHT, note->owner) &&
            !run_find(run, DENIED_OUTRIGHT, note->subject)) {
            list_add(&run->seen,
                     {DENIED_OUTRIGHT, note->subject, "",
                      policy_format("it loads %s, which cannot be confined", note->owner),
                      .site = ""});
            return true;
        }
    return false;
}

static void drop_shares(struct run *run, const char *subject)
{
    list_each (lesson, &run->seen)
        if ((lesson->kind == DENIED_READ || lesson->kind == DENIED_WRITE) &&
            (!subject || strcmp(lesson->subject, subject) == 0))
            lesson->is_dropped = true;
}

void derive_limits(struct run *run)
{
    /* A share that is written by hand cures this one. */
    list_each (lesson, &run->seen)
        if (lesson->kind == DENIED_OUTRIGHT && text_after(lesson->name, "some memory"))
            lesson->subject = "";
    while (spread_to_loader(run))
        continue;
    const struct lesson *no_keys = run_find(run, NOTED_NO_KEYS, NULL);
    if (no_keys) {
        say("no library is confined, because of %s: %s%s", no_keys->subject, no_keys->site,
            no_keys->name);
        drop_shares(run, NULL);
    }
    list_each (lesson, &run->seen) {
        lesson->is_dropped |= lesson->kind == NOTED_CONFINING && (no_keys || !run->objects.count);
        if (lesson->kind != DENIED_ALL_MEMORY)
            continue;
        const struct lesson *reason = run_find(run, DENIED_OUTRIGHT, lesson->subject);
        if (no_keys) {
            lesson->kind = DENIED_EVERYTHING;
        } else if (reason) {
            lesson->name = policy_format("It is not confined: %s%s.",
                                         *reason->site ? "that would forbid " : "", reason->name);
            drop_shares(run, lesson->subject);
        }
    }
}

static bool imports_threads(const struct run *run, const char *cage)
{
    list_each (object, &run->objects)
        list_each (symbol, &(*object)->elf.dynamic_symbols)
            if (strcmp((*object)->compartment, cage) == 0 &&
                strcmp(symbol->name, "pthread_create") == 0)
                return true;
    return false;
}

static bool is_stack_write(const struct lesson *lesson, const char *subject)
{
    return (lesson->kind == DENIED_WRITE || lesson->kind == NOTED_UNWATCHED) &&
           strcmp(lesson->name, "stack") == 0 && strcmp(lesson->subject, subject) == 0;
}

static bool needs_to_write_stack(const struct run *run, const char *cage)
{
    list_each (lesson, &run->seen)
        if (is_stack_write(lesson, cage))
            return true;
    return false;
}

void derive_cage_limits(struct run *run)
{
    list_each (object, &run->objects) {
        const char *cage = (*object)->compartment;
        if (run_first_object(run, cage) != *object ||
            !policy_declares(run->given, name_of(cage), POLICY_CAGED) ||
            !imports_threads(run, cage))
            continue;
        if (needs_to_write_stack(run, cage))
            say("%s is caged and writes another's stack, so the policy stops it if it starts a "
                "thread",
                cage);
        else
            list_each (lesson, &run->derived)
                lesson->is_dropped |= is_stack_write(lesson, cage);
    }
}
