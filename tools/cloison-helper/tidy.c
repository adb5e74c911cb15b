#include "tools/cloison-helper/tidy.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "policy/files/memory.h"
#include "tools/cloison-helper/json.h"
#include "tools/lib/list.h"

struct keyed {
    char *key;
    size_t position;
    cJSON *item;
};

static int compare_keyed(const void *left, const void *right)
{
    const struct keyed *a = left, *b = right;
    int order = strcmp(a->key, b->key);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

static char *whole_text(const cJSON *item)
{
    return policy_checked(cJSON_PrintUnformatted(item));
}

static char *key_of_member(const cJSON *item)
{
    return item->string;
}

static char *text_without_lists(const cJSON *rule)
{
    cJSON *rest = cJSON_CreateObject();
    for (const cJSON *field = rule->child; field; field = field->next)
        if (!cJSON_IsArray(field))
            cJSON_AddItemToObject(rest, field->string, cJSON_Duplicate(field, true));
    /* A share with one of these is narrower than one without, so the two stay apart. */
    static const char *const narrowing[] = {"sites", "frames", "variables"};
    for (size_t i = 0; i < sizeof narrowing / sizeof *narrowing; i++)
        if (cJSON_HasObjectItem(rule, narrowing[i]))
            cJSON_AddTrueToObject(rest, narrowing[i]);
    char *text = whole_text(rest);
    cJSON_Delete(rest);
    return text;
}

static void take_lists(cJSON *into, cJSON *from)
{
    for (cJSON *list = from->child; list; list = list->next) {
        if (!cJSON_IsArray(list))
            continue;
        cJSON *own = member(into, list->string);
        own = own ? own : cJSON_AddArrayToObject(into, list->string);
        while (list->child)
            cJSON_AddItemToArray(own, cJSON_DetachItemViaPointer(list, list->child));
    }
}

/* Of items with one key, the first stays, and takes in the lists of the others. */
static void sort_and_merge(cJSON *array, char *(*key_of)(const cJSON *))
{
    LIST(struct keyed) items = {0};
    while (array->child) {
        cJSON *item = cJSON_DetachItemViaPointer(array, array->child);
        list_add(&items, {key_of(item), items.count, item});
    }
    if (items.count)
        qsort(items.items, items.count, sizeof *items.items, compare_keyed);
    const struct keyed *kept = NULL;
    list_each (entry, &items) {
        if (kept && strcmp(kept->key, entry->key) == 0) {
            take_lists(kept->item, entry->item);
        } else {
            kept = entry;
            cJSON_AddItemToArray(array, entry->item);
        }
    }
    free(items.items);
}

static void sort_lists_in(const cJSON *entries)
{
    for (cJSON *entry = entries->child; entry; entry = entry->next)
        for (cJSON *field = entry->child; field; field = field->next)
            if (cJSON_IsArray(field))
                sort_and_merge(field, whole_text);
}

/* The last export list for a function decides, so their order is kept. */
static void drop_repeated(cJSON *rules)
{
    for (cJSON *rule = rules->child, *next; rule; rule = next) {
        const cJSON *later = next = rule->next;
        while (later && !cJSON_Compare(rule, later, true))
            later = later->next;
        if (later)
            cJSON_Delete(cJSON_DetachItemViaPointer(rules, rule));
    }
}

/*
 * cJSON lays a list out on one line, with tabs. Here each name has a line, and so does each change.
 */
static char *lay_out(const char *compact)
{
    byte_list text = {0};
    int depth = 0;
    bool is_quoted = false;
    for (const char *at = compact; *at; at++) {
        bool opens = !is_quoted && strchr("{[", *at) && !strchr("}]", at[1]);
        bool closes = !is_quoted && strchr("}]", *at) && !strchr("{[", at[-1]);
        depth += opens - closes;
        if (!closes)
            list_add(&text, *at);
        if (opens || closes || (!is_quoted && *at == ','))
            for (int i = -1; i < 2 * depth; i++)
                list_add(&text, i < 0 ? '\n' : ' ');
        if (closes)
            list_add(&text, *at);
        if (!is_quoted && *at == ':')
            list_add(&text, ' ');
        if (*at == '\\')
            list_add(&text, *++at);
        else
            is_quoted ^= *at == '"';
    }
    list_add(&text, '\n');
    list_add(&text, '\0');
    return text.items;
}

char *tidy_policy(cJSON *policy)
{
    for (cJSON *section = policy->child; section; section = section->next) {
        bool is_learned =
            strcmp(section->string, "acls") == 0 || strcmp(section->string, "shares") == 0 ||
            strcmp(section->string, "paths") == 0 || strcmp(section->string, "syscalls") == 0;
        if (is_learned)
            sort_and_merge(section, text_without_lists);
        if (cJSON_IsObject(section))
            sort_and_merge(section, key_of_member);
        sort_lists_in(section);
        if (!is_learned && cJSON_IsArray(section))
            drop_repeated(section);
    }
    char *compact = whole_text(policy), *text = lay_out(compact);
    free(compact);
    return text;
}
