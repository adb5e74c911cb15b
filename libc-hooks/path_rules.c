#include "libc-hooks/path_rules.h"

#include <string.h>

#include "libc-hooks/held_path.h"
#include "policy/query.h"
#include "rtld/core/memory.h"
#include "rtld/core/violation.h"

/* The files that the command line names, in a hash table that is never more than half full. */
static const char **named;
static unsigned named_bits;

static const char **slot_of(const char *path)
{
    size_t index = hash_slot(hash_bytes(HASH_START, path, strlen(path)), named_bits);
    while (named[index] && strcmp(named[index], path) != 0)
        index = (index + 1) % (1UL << named_bits);
    return &named[index];
}

static void note_named(const char *word)
{
    static struct held_path held;
    if (text_format(held.given, sizeof held.given, "%s", word) &&
        held_path_find(&held, AT_FDCWD, FIND_FILE | FIND_PAST_LINK | FIND_ENTRY) == 0 && *held.name)
        *slot_of(held.name) = memory_keep_text(held.name);
    held_path_release(&held);
}

static bool names_arguments(const struct policy_table *table)
{
    for (uint32_t i = 0; table && i < table->patterns.count; i++)
        if (policy_patterns(table)[i].list == POLICY_PATH_NAMES &&
            *policy_string(table, policy_patterns(table)[i].glob) == '$')
            return true;
    return false;
}

void path_rules_start(char **arguments)
{
    bool is_needed = session->is_learning || names_arguments(session_policy(session));
    for (const struct object *object = objects_first(); object; object = object->next)
        is_needed |= object->size && names_arguments(object_policy(object));
    if (!is_needed || !*arguments)
        return;
    size_t count = 0;
    while (arguments[count])
        count++;
    named_bits = 66 - (unsigned)__builtin_clzl(count);
    named = memory_keep(sizeof *named << named_bits);
    while (*++arguments) {
        const char *value = text_find(*arguments, "=");
        note_named(*arguments);
        if (*value)
            note_named(value + 1);
    }
}

static bool lies_in(const char *path, const char *folder)
{
    const char *rest = text_after(path, folder);
    return rest && (!*rest || *rest == '/');
}

/* One of Cloison's own paths ends with a star, in place of a user's id. */
static bool is_users_cache(const char *path, const char *own)
{
    while (*own && *own == *path)
        own++, path++;
    return strcmp(own, "*") == 0;
}

static bool is_own(const char *path, enum path_use use)
{
    const char *own = session->own_files;
    while (*own && !lies_in(path, own) && !is_users_cache(path, own) &&
           !(use == PATH_REPLACE && lies_in(own, path)))
        own += strlen(own) + 1;
    return *own;
}

/* A library that looks itself up in /proc/self/maps finds its plan, which is a copy of it. */
static const char *object_for_plan(const char *path)
{
    const char *rest = text_file_name(path);
    uint64_t key = text_take_number(&rest, 16);
    for (const struct object *object = objects_first(); object && *rest == '.';
         object = object->next)
        if (object->size && object->plan.key == key && object->facts.real_path &&
            is_own(path, PATH_READ))
            return object->facts.real_path;
    return path;
}

/* The name that is the same in every run. */
static const char *lasting_name(const char *path, enum path_use use, char *spare)
{
    int length = (int)(text_find(path, ":") - path);
    text_format(spare, PATH_MAX, "/proc/%d", text_after(path, "/proc/") ? sys_pid() : 0);
    if (*path != '/')
        text_format(spare, PATH_MAX, "/proc/self/fd/%.*s", length, path);
    else if (lies_in(path, spare))
        text_format(spare, PATH_MAX, "/proc/self%s", path + strlen(spare));
    else if (use == PATH_MAKE_WITHIN)
        text_format(spare, PATH_MAX, "%s/#", path);
    else
        return use == PATH_READ ? object_for_plan(path) : path;
    return spare;
}

bool path_rules_judge(struct party subject, const char *path, enum path_use use, char *spare)
{
    bool is_argument = named && *slot_of(path);
    bool may_fail = subject.compartment->lets_calls_fail;
    path = lasting_name(path, use, spare);
    if (subject.compartment->is_confined && use != PATH_READ && is_own(path, use) &&
        violation_forbid_call(
            may_fail,
            "changing %s from %s: Cloison's cache, policies and programs are out of its reach",
            path, subject.compartment->name))
        return false;

    const struct policy_table *tables[] = {session_policy(session), object_policy(subject.object)};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const struct policy_rule *rule =
            policy_path_denial(tables[i], subject.name, path, is_argument, use != PATH_READ);
        bool is_unseen = !i && subject.compartment->is_learned &&
                         !policy_limit(tables[i], POLICY_PATH, subject.name);
        if ((rule || is_unseen) &&
            violation_deny(&(struct denial){
                use == PATH_READ ? DENIED_PATH_READ : DENIED_PATH_WRITE, path,
                subject.compartment->name, "", tables[i], rule,
                .site = is_argument && session->is_learning ? POLICY_ARGUMENTS : NULL,
                .may_fail = may_fail}))
            return false;
    }
    return true;
}
