#include "tools/cloison-helper/builds.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/text.h"
#include "policy/files/visible.h"
#include "policy/glob.h"
#include "tools/cloison-helper/json.h"

/* The lists that may hold addresses. Those of a share each narrow one region. */
static const struct list {
    const char *section, *key, *region;
} lists[] = {
    {"acls", "symbols", NULL},
    {"shares", "sites", "heap"},
    {"shares", "frames", "stack"},
    {"shares", "variables", "data"},
};

static int compare_notes(const void *left, const void *right)
{
    const struct lesson *a = left, *b = right;
    return strcmp(a->subject, b->subject) ?: strcmp(a->name, b->name) ?: strcmp(a->site, b->site);
}

lesson_list builds_take(lesson_list *lessons)
{
    lesson_list all = {0}, distinct = {0};
    size_t others = 0;
    list_each (lesson, lessons)
        if (lesson->kind == NOTED_BUILD)
            list_add(&all, *lesson);
        else
            lessons->items[others++] = *lesson;
    lessons->count = others;
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, compare_notes);
    list_each (note, &all)
        if (note == all.items || compare_notes(note - 1, note) != 0)
            list_add(&distinct, *note);
    free(all.items);
    return distinct;
}

/* Whether a glob is NAME+0x..., where NAME is that of an object or a function. */
static bool is_address_in(const char *glob, const char *name)
{
    while (*name && policy_glob_take_literal(&glob) == *name)
        name++;
    return !*name && text_after(glob, "+0x");
}

/* Whether a glob is an address that one of the lessons places in that object. */
static bool lies_in(const char *glob, const char *object, const lesson_list *lessons)
{
    if (!strstr(glob, "+0x"))
        return false;
    list_each (lesson, lessons)
        if (strcmp(lesson->subject, object) == 0 && is_address_in(glob, lesson->site))
            return true;
    return is_address_in(glob, object);
}

static void remove_text(cJSON *list, const char *text)
{
    for (cJSON *item = list->child, *next; item; item = next) {
        next = item->next;
        if (strcmp(item->valuestring, text) == 0)
            cJSON_Delete(cJSON_DetachItemViaPointer(list, item));
    }
}

/* With no list left, a share would open its whole region, and a subject might be unrestricted. */
static void close_emptied(cJSON *rules, cJSON *rule, const struct list *list)
{
    cJSON_DeleteItemFromObjectCaseSensitive(rule, list->key);
    if (list->region) {
        remove_text(member(rule, "regions"), list->region);
        if (!member(rule, "regions")->child)
            cJSON_Delete(cJSON_DetachItemViaPointer(rules, rule));
    } else if (!member(rule, "compartments")) {
        cJSON_SetValuestring(member(rule, "permissions"), "");
        cJSON_AddItemToArray(cJSON_AddArrayToObject(rule, list->key), cJSON_CreateString("*"));
    }
}

/* Returns how many addresses the policy had in the object. */
static size_t visit(cJSON *policy, const char *object, const lesson_list *lessons, bool removes)
{
    size_t count = 0;
    for (const struct list *list = lists; list < lists + COUNT_OF(lists); list++) {
        cJSON *rules = member(policy, list->section);
        for (cJSON *rule = rules ? rules->child : NULL, *next_rule; rule; rule = next_rule) {
            next_rule = rule->next;
            cJSON *globs = member(rule, list->key);
            for (cJSON *glob = globs ? globs->child : NULL, *next; glob; glob = next) {
                next = glob->next;
                bool is_there = lies_in(glob->valuestring, object, lessons);
                count += is_there;
                if (is_there && removes)
                    cJSON_Delete(cJSON_DetachItemViaPointer(globs, glob));
            }
            if (globs && !globs->child)
                close_emptied(rules, rule, list);
        }
    }
    return count;
}

void builds_renew(cJSON *policy, const lesson_list *lessons, bool is_quiet)
{
    cJSON *builds = member(policy, "builds");
    list_each (lesson, lessons) {
        const cJSON *recorded = member(builds, lesson->subject);
        if (!recorded || strcmp(recorded->valuestring, lesson->name) == 0)
            continue;
        size_t count = visit(policy, lesson->subject, lessons, true);
        cJSON_DeleteItemFromObjectCaseSensitive(builds, lesson->subject);
        if (!is_quiet)
            say("%s has a new build: the policy's %lu address%s in it give%s way to those that are "
                "learned now, and its other rules stay",
                lesson->subject, count, count == 1 ? "" : "es", count == 1 ? "s" : "");
    }
}

void builds_record(cJSON *policy, const lesson_list *lessons)
{
    cJSON *builds = member(policy, "builds") ?: cJSON_AddObjectToObject(policy, "builds");
    cJSON *seen = cJSON_CreateObject();
    list_each (lesson, lessons) {
        const cJSON *earlier = member(seen, lesson->subject);
        if (earlier && member(builds, lesson->subject) &&
            strcmp(earlier->valuestring, lesson->name) != 0)
            refuse("the learned policy was not written: the run loaded two builds of %s, and a "
                   "policy can name the addresses of only one",
                   lesson->subject);
        if (earlier)
            continue;
        cJSON_AddStringToObject(seen, lesson->subject, lesson->name);
        if (!member(builds, lesson->subject) && visit(policy, lesson->subject, lessons, false))
            cJSON_AddStringToObject(builds, json_name(lesson->subject)->valuestring, lesson->name);
    }
    if (!builds->child)
        cJSON_DeleteItemFromObjectCaseSensitive(policy, "builds");
    cJSON_Delete(seen);
}
