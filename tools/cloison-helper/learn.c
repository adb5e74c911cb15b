/*
 * Turns the lessons of a run (policy/lessons.h) into rules, and writes them with the starting
 * policy.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/sys.h"
#include "base/text.h"
#include "launch/helper.h"
#include "policy/advice.h"
#include "policy/files/memory.h"
#include "policy/files/reader.h"
#include "policy/glob.h"
#include "policy/overview.h"
#include "policy/query.h"
#include "policy/shares.h"
#include "tools/cloison-helper/builds.h"
#include "tools/cloison-helper/commands.h"
#include "tools/cloison-helper/derive/run.h"
#include "tools/cloison-helper/json.h"
#include "tools/cloison-helper/lesson.h"
#include "tools/cloison-helper/log/replay.h"
#include "tools/cloison-helper/starting.h"
#include "tools/cloison-helper/tidy.h"
#include "tools/lib/list.h"
#include "tools/lib/output.h"

cJSON *glob_for(const char *name)
{
    char *glob = allocate_zeroed(3 * strlen(name) + 1), *end = glob;
    for (bool is_bracketed = policy_name_is_bracketed(name); *name;)
        end = stpcpy(end, policy_glob_quote(&name, is_bracketed).text);
    cJSON *json = cJSON_CreateString(glob);
    free(glob);
    return json;
}

cJSON *add_rule(cJSON *policy, const char *section, const char *subject)
{
    cJSON *rules = member(policy, section), *rule = cJSON_CreateObject();
    cJSON_AddItemToArray(rules ? rules : cJSON_AddArrayToObject(policy, section), rule);
    cJSON_AddItemToObject(rule, "subject", glob_for(subject));
    return rule;
}

static void add_acl(cJSON *policy, const char *subject, const char *permissions, const char *list,
                    cJSON *glob)
{
    cJSON *rule = add_rule(policy, "acls", subject);
    cJSON_AddStringToObject(rule, "permissions", permissions);
    cJSON_AddItemToArray(cJSON_AddArrayToObject(rule, list), glob);
}

struct policy_name name_of(const char *compartment)
{
    const char *colon = strrchr(compartment, ':');
    return (struct policy_name){compartment, colon ? colon + 1 : NULL};
}

/* If `name` is NULL, puts the subject under a system-call filter but allows it nothing. */
static void allow_syscall(cJSON *policy, const struct policy_table *given, const char *subject,
                          const char *name, bool is_direct)
{
    if (policy_limit(given, POLICY_SYSCALL, name_of(subject)) &&
        (!name || !policy_syscall_denial(given, name_of(subject), name, is_direct)))
        return;
    /* A direct call is listed both ways, so that the order of the runs makes no difference. */
    for (int direct = 0; direct <= is_direct; direct++) {
        cJSON *rule = add_rule(policy, "syscalls", subject),
              *names = cJSON_AddArrayToObject(rule, "allow");
        if (name)
            cJSON_AddItemToArray(names, cJSON_CreateString(name));
        if (direct)
            cJSON_AddTrueToObject(rule, "direct");
    }
    if (is_direct)
        say("%s makes the system call %s itself, and not through the C library", subject, name);
}

/* Only some input may load it. */
static void let_be_missing(cJSON *policy, const char *subject)
{
    cJSON *rule = add_rule(policy, "syscalls", subject);
    cJSON_AddArrayToObject(rule, "allow");
    cJSON_AddTrueToObject(rule, "optional");
}

static void grant(cJSON *policy, const struct policy_table *given, struct lesson lesson)
{
    bool is_function = lesson.kind == DENIED_FUNCTION;
    struct policy_target target = {.names = &lesson.name,
                                   .name_count = *lesson.name != '\0',
                                   .compartment = name_of(lesson.owner)};
    if (policy_granted(given, name_of(lesson.subject), &target) &
        (is_function ? POLICY_EXECUTE : POLICY_ANY_ACCESS))
        return;
    /* Nothing tells a read from a write, so the grant does not pretend to. */
    add_acl(policy, lesson.subject, is_function ? "x" : "rw",
            *lesson.name ? "symbols" : "compartments",
            glob_for(*lesson.name ? lesson.name : lesson.owner));
}

static bool has_rule_for(const cJSON *policy, const char *section, const char *subject)
{
    cJSON *glob = glob_for(subject);
    const cJSON *rules = member(policy, section), *rule = rules ? rules->child : NULL;
    while (rule && !cJSON_Compare(member(rule, "subject"), glob, true))
        rule = rule->next;
    cJSON_Delete(glob);
    return rule;
}

static void allow_path(cJSON *policy, struct lesson lesson)
{
    cJSON *rule = add_rule(policy, "paths", lesson.subject);
    cJSON_AddStringToObject(rule, "permissions", lesson.kind == DENIED_PATH_WRITE ? "rw" : "r");
    cJSON *paths = cJSON_AddArrayToObject(rule, "allow");
    if (*lesson.name)
        cJSON_AddItemToArray(paths, lesson.is_glob ? cJSON_CreateString(lesson.name)
                                                   : glob_for(lesson.name));
}

static void apply(cJSON *policy, const struct policy_table *given, struct lesson lesson)
{
    switch (lesson.kind) {
    case NOTED_CONFINING:
        confine_unlisted(policy);
        break;
    case NOTED_UNTRIED:
        join_untried(policy, lesson);
        break;
    case DENIED_ALL_MEMORY:
        confine_unlisted(policy);
        confine(policy, given, lesson);
        if (*lesson.name)
            leave_unconfined(policy, lesson.subject, lesson.name);
        allow_syscall(policy, given, lesson.subject, NULL, false);
        break;
    case DENIED_EVERYTHING:
        allow_syscall(policy, given, lesson.subject, NULL, false);
        if (strcmp(lesson.site, LOADED_LATER) == 0)
            let_be_missing(policy, lesson.subject);
        break;
    case DENIED_READ:
    case DENIED_WRITE:
        share(policy, lesson);
        break;
    case DENIED_PATH_READ:
    case DENIED_PATH_WRITE:
        allow_path(policy, lesson);
        break;
    case DENIED_FUNCTION:
    case DENIED_VARIABLE:
        grant(policy, given, lesson);
        break;
    case DENIED_SYSCALL:
    case DENIED_DIRECT_SYSCALL:
        allow_syscall(policy, given, lesson.subject, lesson.name,
                      lesson.kind == DENIED_DIRECT_SYSCALL);
        break;
    default:
        break;
    }
}

/* Adds the rules that depend on what the lessons have added. */
static void complete(cJSON *policy, const struct policy_table *given, struct lesson lesson)
{
    struct policy_name subject = name_of(lesson.subject);
    bool restricts = lesson.kind == DENIED_EVERYTHING || lesson.kind == DENIED_ALL_MEMORY;
    if (restricts && !policy_limit(given, POLICY_ACL, subject) &&
        !has_rule_for(policy, "acls", lesson.subject))
        add_acl(policy, lesson.subject, "", "symbols", cJSON_CreateString("*"));
}

/* A rule that grants nothing is only there to restrict a subject that has no other. */
static void drop_empty_grants(cJSON *policy, const char *section, const char *key)
{
    cJSON *rules = member(policy, section);
    for (cJSON *rule = rules ? rules->child : NULL; rule && rule->next;) {
        cJSON *first = rule;
        rule = rule->next;
        const cJSON *grant = member(first, key);
        if (!(grant->valuestring ? *grant->valuestring : grant->child != NULL) &&
            !cJSON_HasObjectItem(first, "comment") &&
            cJSON_Compare(member(first, "subject"), member(rule, "subject"), true))
            cJSON_Delete(cJSON_DetachItemViaPointer(rules, first));
    }
}

/* A service may read its policy by owner or by group. Only root can give a file away. */
static bool keep_access(int fd, const struct stat *earlier)
{
    if (fchown(fd, earlier->st_uid, earlier->st_gid) != 0)
        sys(fchown, fd, -1, earlier->st_gid);
    return fchmod(fd, earlier->st_mode) == 0;
}

static void replace(const char *named, const char *text)
{
    char path[PATH_MAX], temporary[PATH_MAX + 32];
    if (!realpath(named, path))
        text_format(path, sizeof path, "%s", named);
    text_format(temporary, sizeof temporary, "%s.%d.part", path, getpid());
    struct stat earlier;
    int fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (fd >= 0 && (stat(path, &earlier) != 0 || keep_access(fd, &earlier)) &&
        write_whole(fd, text, strlen(text)) && fsync(fd) == 0 && rename(temporary, path) == 0)
        return;
    const char *cause = strerror(errno);
    unlink(temporary);
    refuse("%s: cannot write the policy: %s", named, cause);
}

static const char *shortcoming(const struct policy_table *learned, const lesson_list *lessons)
{
    bool isolates = policy_uses(learned, POLICY_CONFINED) || policy_uses(learned, POLICY_PRIVATE);
    /* A denied access shows that memory is protected, if only by an embedded policy. */
    list_each (lesson, lessons)
        isolates |= lesson->kind == DENIED_READ || lesson->kind == DENIED_WRITE;
    if (learned->unlisted.line && !learned->compartments.count)
        return "; it names no library, and confines any that is loaded";
    if (!isolates && !learned->rules.count)
        return "; it has no rule, since no library was seen, and so it limits nothing";
    return isolates ? "" : "; it limits calls and system calls, and does not isolate memory";
}

/* The input holds the size of the starting policy's table, that table, and the lessons. */
static const struct policy_table *read_input(const char *output, lesson_list *lessons)
{
    int input = given_descriptor(HELPER_INPUT);
    size_t size = (size_t)lseek(input, 0, SEEK_END);
    char *bytes = allocate_zeroed(size + sizeof(uint64_t)), *error;
    uint64_t table_size =
        pread(input, bytes, size, 0) == (ssize_t)size ? *(uint64_t *)bytes : UINT64_MAX;
    const char *table = bytes + sizeof table_size;
    if (table_size > size - sizeof table_size || (table_size && policy_validate(table, table_size)))
        refuse("%s: the program damaged the record of its run", output);
    for (const char *at = table + table_size; at < bytes + size; at += strlen(at) + 1) {
        struct lesson lesson = {.kind = (enum denial_kind) * at++};
        lesson.subject = at;
        lesson.owner = at += strlen(at) + 1;
        lesson.name = at += strlen(at) + 1;
        lesson.site = at += strlen(at) + 1;
        list_add(lessons, lesson);
    }
    return table_size ? (const struct policy_table *)table : policy_read(NULL, 0, &error);
}

/* The words are the output; and for --from-log, the log and any program. */
int command_learn(char **words)
{
    lesson_list lessons = {0};
    const struct policy_table *given = read_input(words[0], &lessons);
    if (words[1])
        replay_log(words[1], words[2], given, &lessons);
    lesson_list builds = builds_take(&lessons);
    given = starting_policy(words[0], given, &builds);
    const struct run *run = derive(given, &lessons, &builds);
    cJSON *policy = policy_checked(cJSON_Parse(policy_to_json(given)));
    forget_untried(policy, &lessons);
    list_each (lesson, &lessons)
        apply(policy, given, *lesson);
    list_each (lesson, &lessons)
        complete(policy, given, *lesson);
    mark_optional(policy, given, &lessons);
    builds_record(policy, &builds);
    if (!cJSON_HasObjectItem(policy, "learned"))
        cJSON_AddTrueToObject(policy, "learned");

    /* Reading it back checks it, and puts its keys in one order. */
    char *text = tidy_policy(policy), *error;
    const struct policy_table *learned =
        policy_read(&(struct policy_source){words[0], text, strlen(text)}, 1, &error);
    if (!learned)
        refuse("the learned policy was not written: %s", error);
    policy = policy_checked(cJSON_Parse(policy_to_json(learned)));
    drop_empty_grants(policy, "acls", "permissions");
    drop_empty_grants(policy, "paths", "allow");
    drop_covered_reads(policy);
    text = tidy_policy(policy);
    replace(words[0], text);
    learned = policy_read(&(struct policy_source){words[0], text, strlen(text)}, 1, &error);
    summarize(run, learned);
    say("wrote %s%s", words[0], shortcoming(learned, &lessons));
    return 0;
}
