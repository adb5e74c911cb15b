/* The part of a learned policy that is about memory. */
#include <string.h>

#include "policy/advice.h"
#include "policy/notes.h"
#include "policy/shares.h"
#include "tools/cloison-helper/json.h"
#include "tools/cloison-helper/lesson.h"

static cJSON *declare(cJSON *policy, const char *compartment)
{
    cJSON *all = member(policy, "compartments");
    all = all ? all : cJSON_AddObjectToObject(policy, "compartments");
    cJSON *declared = member(all, compartment);
    /* A part of a split library is known by its name, and grouping it would hide its own policy. */
    if (!declared) {
        declared = cJSON_AddObjectToObject(all, compartment);
        if (!name_of(compartment).local)
            cJSON_AddItemToArray(cJSON_AddArrayToObject(declared, "libraries"),
                                 glob_for(compartment));
    }
    return declared;
}

/* That hides no slip: under another name, the library would be confined as unlisted. */
static void make_optional(cJSON *declared)
{
    if (!member(declared, "optional"))
        cJSON_AddTrueToObject(declared, "optional");
}

void confine_unlisted(cJSON *policy)
{
    if (!member(policy, "unlisted"))
        cJSON_AddStringToObject(policy, "unlisted", "confined");
}

void confine(cJSON *policy, const struct policy_table *given, struct lesson lesson)
{
    const char *compartment = lesson.subject;
    if (policy_declares(given, name_of(compartment), POLICY_CONFINED) ||
        policy_declares(given, name_of(compartment), POLICY_DEPUTY))
        return;
    cJSON *declared = declare(policy, compartment);
    if (member(declared, "confined"))
        return;
    cJSON_AddTrueToObject(declared, "confined");
    if (strcmp(lesson.site, LOADED_LATER) == 0)
        make_optional(declared);
}

static void remove_glob(cJSON *list, const char *name)
{
    cJSON *glob = glob_for(name), *item = list->child;
    while (item && !cJSON_Compare(item, glob, true))
        item = item->next;
    cJSON_Delete(cJSON_DetachItemViaPointer(list, item));
    cJSON_Delete(glob);
}

void forget_untried(cJSON *policy, const lesson_list *lessons)
{
    cJSON *declared;
    cJSON_ArrayForEach(declared, member(policy, "compartments"))
    {
        cJSON *untried = member(declared, "untried");
        list_each (lesson, lessons)
            if (untried && (lesson->kind == DENIED_ALL_MEMORY || lesson->kind == NOTED_UNTRIED))
                remove_glob(untried,
                            lesson->kind == NOTED_UNTRIED ? lesson->name : lesson->subject);
    }
}

void join_untried(cJSON *policy, struct lesson lesson)
{
    cJSON *declared = declare(policy, lesson.subject), *untried = member(declared, "untried");
    cJSON_AddItemToArray(untried ? untried : cJSON_AddArrayToObject(declared, "untried"),
                         glob_for(lesson.name));
}

void mark_optional(cJSON *policy, const struct policy_table *given, const lesson_list *lessons)
{
    if (!given->unlisted.line || !member(policy, "learned"))
        return;
    cJSON *declared;
    cJSON_ArrayForEach(declared, member(policy, "compartments"))
    {
        bool confines_all = false, is_loaded = false;
        list_each (lesson, lessons) {
            confines_all |= lesson->kind == DENIED_ALL_MEMORY;
            is_loaded |=
                lesson->kind == DENIED_ALL_MEMORY && strcmp(lesson->subject, declared->string) == 0;
        }
        bool was_loaded = policy_declares(given, name_of(declared->string), POLICY_PROPERTY_COUNT);
        if (confines_all && member(declared, "confined") && !(is_loaded && was_loaded))
            make_optional(declared);
    }
}

/* As a deputy, so that it does not run with the rights of a confined caller either. */
void leave_unconfined(cJSON *policy, const char *compartment, const char *reason)
{
    cJSON *declared = declare(policy, compartment);
    cJSON_DeleteItemFromObjectCaseSensitive(declared, "confined");
    if (!member(declared, "deputy"))
        cJSON_AddTrueToObject(declared, "deputy");
    if (!member(declared, "comment"))
        cJSON_AddStringToObject(declared, "comment", reason);
}

void share(cJSON *policy, struct lesson lesson)
{
    cJSON *rule = add_rule(policy, "shares", lesson.subject);
    cJSON_AddStringToObject(rule, "permissions", lesson.kind == DENIED_WRITE ? "rw" : "r");
    cJSON_AddItemToObject(rule, "owner", glob_for(lesson.owner));
    cJSON_AddItemToArray(cJSON_AddArrayToObject(rule, "regions"), cJSON_CreateString(lesson.name));
    if (*lesson.site)
        cJSON_AddItemToArray(cJSON_AddArrayToObject(rule, policy_narrowing_key(lesson.name)),
                             lesson.is_glob ? cJSON_CreateString(lesson.site)
                                            : glob_for(lesson.site));
}

static void subtract(cJSON *list, const cJSON *others)
{
    for (cJSON *item = list->child, *next; item; item = next) {
        next = item->next;
        const cJSON *other = others->child;
        while (other && !cJSON_Compare(item, other, true))
            other = other->next;
        if (other)
            cJSON_Delete(cJSON_DetachItemViaPointer(list, item));
    }
}

static bool has_same(const cJSON *one, const cJSON *other, const char *key)
{
    return cJSON_Compare(member(one, key), member(other, key), true);
}

static const char *narrowing_of(const cJSON *rule)
{
    static const char *const keys[] = {"sites", "frames", "variables", NULL};
    const char *const *key = keys;
    while (*key && !member(rule, *key))
        key++;
    return *key;
}

/* Returns whether nothing is left of the rule `read`. */
static bool narrow_read(cJSON *read, const cJSON *write)
{
    if (strcmp(member(write, "permissions")->valuestring, "rw") != 0 ||
        !has_same(read, write, "subject") || !has_same(read, write, "owner"))
        return false;
    const char *key = narrowing_of(write);
    if (key != narrowing_of(read) || (key && cJSON_GetArraySize(member(read, "regions")) > 1))
        return false;
    cJSON *list = member(read, key ? key : "regions");
    subtract(list, member(write, list->string));
    return !list->child;
}

void drop_covered_reads(cJSON *policy)
{
    cJSON *rules = member(policy, "shares");
    for (cJSON *read = rules ? rules->child : NULL, *next; read; read = next) {
        next = read->next;
        if (strcmp(member(read, "permissions")->valuestring, "r") != 0 || member(read, "comment"))
            continue;
        const cJSON *write = rules->child;
        while (write && !narrow_read(read, write))
            write = write->next;
        if (write)
            cJSON_Delete(cJSON_DetachItemViaPointer(rules, read));
    }
}
