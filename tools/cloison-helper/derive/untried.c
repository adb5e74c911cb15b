/*
 * Nothing is known of the memory that a library needs if no run has called it, as a decompressor
 * is not by plain input. If only one compartment can call it, the library joins that compartment
 * until a run does. It so gets nothing of the program's that its caller lacks.
 */
#include <string.h>

#include "policy/advice.h"
#include "policy/glob.h"
#include "policy/shares.h"
#include "tools/cloison-helper/derive/run.h"

static bool was_used(const struct run *run, const char *name)
{
    list_each (lesson, &run->seen) {
        bool is_access = lesson->kind == DENIED_READ || lesson->kind == DENIED_WRITE;
        bool is_use = is_access || lesson->kind == DENIED_FUNCTION;
        if ((is_use && strcmp(lesson->owner, name) == 0) ||
            (is_access && strcmp(lesson->subject, name) == 0))
            return true;
    }
    return false;
}

static bool is_plain_and_modest(const struct run *run, const char *name)
{
    const struct policy_table *given = run->given;
    return run_find(run, DENIED_ALL_MEMORY, name) && run_confines(run, name) &&
           !name_of(name).local && !policy_name_is_bracketed(name) &&
           !policy_declares(given, name_of(name), POLICY_CAGED) &&
           !policy_declares(given, name_of(name), POLICY_PRIVATE) &&
           !run_shows_power(run, name, POWER_PAST_ARGUMENTS) && !run_has_free_paths(run, name) &&
           !run_find(run, NOTED_LOADING, name);
}

/* A rule on a library's name would not match it in a group. */
static bool is_named(const struct policy_table *given, const struct loaded *library)
{
    const char *name = library->compartment;
    for (uint32_t i = 0; i < given->patterns.count; i++) {
        const struct policy_pattern *pattern = &policy_patterns(given)[i];
        if ((pattern->list == POLICY_SUBJECTS || pattern->list == POLICY_CALLERS ||
             pattern->list == POLICY_SHARE_OWNERS) &&
            policy_pattern_matches(given, pattern, name))
            return true;
    }
    return policy_declares(given, name_of(name), POLICY_PROPERTY_COUNT) ||
           library->elf.embedded.compartment_count;
}

/* NULL if there are none, or several. */
static const char *only_client(const struct run *run, const char *name)
{
    const char *client = NULL;
    list_each (object, &run->objects) {
        const char *importer = (*object)->compartment;
        if (strcmp(importer, name) == 0 || !loaded_imports_from(run, *object, name))
            continue;
        if (client && strcmp(client, importer) != 0)
            return NULL;
        client = importer;
    }
    return client;
}

static void join(struct run *run, const char *name, const char *client)
{
    list_each (object, &run->objects)
        if (strcmp((*object)->compartment, name) == 0)
            (*object)->compartment = client;
    list_each (lesson, &run->seen) {
        if (lesson->kind == DENIED_ALL_MEMORY && strcmp(lesson->subject, name) == 0)
            *lesson = (struct lesson){NOTED_UNTRIED, client, "", name, .site = ""};
        if (strcmp(lesson->subject, name) == 0)
            lesson->subject = client;
        if (strcmp(lesson->owner, name) == 0)
            lesson->owner = client;
    }
}

static bool join_one(struct run *run)
{
    list_each (object, &run->objects) {
        const char *name = (*object)->compartment, *client;
        if (strcmp(name, (*object)->name) == 0 && !was_used(run, name) &&
            !is_named(run->given, *object) && is_plain_and_modest(run, name) &&
            (client = only_client(run, name)) && is_plain_and_modest(run, client)) {
            join(run, name, client);
            return true;
        }
    }
    return false;
}

void derive_untried(struct run *run)
{
    while (run->has_all_objects && join_one(run))
        continue;
}
