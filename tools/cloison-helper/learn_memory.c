/* The part of a learned policy that is about memory. */
#include <string.h>

#include "policy/shares.h"
#include "tools/cloison-helper/lesson.h"

static cJSON *member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

void confine(cJSON *policy, const struct policy_table *given, const char *compartment)
{
    /* The run is to confine every library, and another input may load more. */
    if (!member(policy, "unlisted"))
        cJSON_AddStringToObject(policy, "unlisted", "confined");
    if (policy_declares(given, name_of(compartment), POLICY_CONFINED))
        return;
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
    if (!member(declared, "confined"))
        cJSON_AddTrueToObject(declared, "confined");
}

void share(cJSON *policy, struct lesson lesson)
{
    cJSON *rule = add_rule(policy, "shares", lesson.subject);
    cJSON_AddStringToObject(rule, "permissions", lesson.kind == DENIED_WRITE ? "rw" : "r");
    cJSON_AddItemToObject(rule, "owner", glob_for(lesson.owner));
    cJSON_AddItemToArray(cJSON_AddArrayToObject(rule, "regions"), cJSON_CreateString(lesson.name));
    if (*lesson.site)
        cJSON_AddItemToArray(cJSON_AddArrayToObject(rule, "sites"), glob_for(lesson.site));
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

/* Returns whether nothing is left of the rule `read`. */
static bool narrow_read(cJSON *read, const cJSON *write)
{
    if (strcmp(member(write, "permissions")->valuestring, "rw") != 0 ||
        !has_same(read, write, "subject") || !has_same(read, write, "owner"))
        return false;
    bool has_sites = member(write, "sites");
    if (has_sites != (member(read, "sites") != NULL) ||
        (has_sites && cJSON_GetArraySize(member(read, "regions")) > 1))
        return false;
    cJSON *list = member(read, has_sites ? "sites" : "regions");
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
