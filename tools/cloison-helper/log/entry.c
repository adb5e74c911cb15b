#include "tools/cloison-helper/log/entry.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/numbers.h"
#include "base/text.h"
#include "policy/files/memory.h"
#include "policy/files/visible.h"
#include "policy/notes.h"
#include "tools/cloison-helper/json.h"
#include "tools/cloison-helper/log/floods.h"

/* On one line, so that it fits in a datagram to the journal. */
#define MOST_NOTES 400

static const char *const actions[] = {
    [LETTER_STOPPED] = "stopped", [LETTER_FAILED] = "failed",
    [LETTER_PASSED] = "passed",   [LETTER_PASSED_UNLEARNABLE] = "passed",
    [LETTER_REFUSAL] = "refused", [LETTER_NOTICE] = "none",
    [LETTER_LESSON] = "passed",
};

static const struct kind {
    const char *name;
    bool is_note; /* It denies nothing, and only helps `cloison learn`. */
} kinds[128] = {
    [DENIED_FUNCTION] = {"function", false},   [DENIED_VARIABLE] = {"variable", false},
    [DENIED_SYSCALL] = {"syscall", false},     [DENIED_DIRECT_SYSCALL] = {"direct-syscall", false},
    [DENIED_EVERYTHING] = {"restrict", false}, [DENIED_ALL_MEMORY] = {"confine", false},
    [DENIED_READ] = {"read", false},           [DENIED_WRITE] = {"write", false},
    [DENIED_PATH_READ] = {"path-read", false}, [DENIED_PATH_WRITE] = {"path-write", false},
    [DENIED_OUTRIGHT] = {"outright", false},   [NOTED_BUILD] = {"build", true},
    [NOTED_OBJECT] = {"object", true},         [NOTED_WRAPPER] = {"wrapper", true},
    [NOTED_UNWATCHED] = {"unwatched", true},   [NOTED_LOADING] = {"loading", true},
    [NOTED_NO_PATHS] = {"no-paths", true},     [NOTED_NO_KEYS] = {"no-keys", true},
};

/* In the order of a lesson's record. */
static const char *const fields[] = {"subject", "owner", "name", "site"};

static cJSON *kept_notes;
static bool has_logged_lesson;

/* A backslash is written as \x5c too, so that the name can be read back. */
static cJSON *exact_name(const char *name)
{
    byte_list text = {0};
    for (; *name; name++)
        bytes_add(&text, *name == '\\' ? "\\x5c" : name, *name == '\\' ? 4 : 1);
    list_add(&text, '\0');
    cJSON *json = json_name(text.items);
    free(text.items);
    return json;
}

static bool kind_is(const char *name, size_t kind)
{
    return kinds[kind].name && strcmp(kinds[kind].name, name) == 0;
}

static char *name_in(const cJSON *record, const char *key)
{
    const char *text = text_of(record, key);
    char *name = allocate_zeroed(strlen(text) + 1), *end = name;
    while (*text) {
        bool is_escape = text_after(text, "\\x") && strspn(text + 2, "0123456789abcdef") >= 2;
        *end++ = is_escape ? (char)strtoul((char[]){text[2], text[3], 0}, NULL, 16) : *text;
        text += is_escape ? 4 : 1;
    }
    return name;
}

bool log_lesson_of(const cJSON *record, struct lesson *lesson)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!kind_is(text_of(record, "kind"), i))
            continue;
        *lesson = (struct lesson){.kind = (enum denial_kind)i,
                                  .subject = name_in(record, fields[0]),
                                  .owner = name_in(record, fields[1]),
                                  .name = name_in(record, fields[2]),
                                  .site = name_in(record, fields[3])};
        return true;
    }
    return false;
}

/* Puts the letter's denial, if it has one, in the entry, and returns its notes. */
static cJSON *take_lessons(cJSON *entry, const struct letter *letter)
{
    cJSON *notes = cJSON_CreateArray();
    const char *at = letter->lessons, *end = at + letter->lessons_size;
    while (at < end && !end[-1] && kinds[*at & 127].name) {
        const struct kind *kind = &kinds[*at & 127];
        cJSON *record = at++ == letter->lessons && !kind->is_note ? entry : cJSON_CreateObject();
        cJSON_AddStringToObject(record, "kind", kind->name);
        for (size_t i = 0; i < COUNT_OF(fields) && at < end; i++, at += strlen(at) + 1)
            if (*at)
                cJSON_AddItemToObject(record, fields[i], exact_name(at));
        if (record != entry)
            cJSON_AddItemToArray(notes, record);
    }
    return notes;
}

/*
 * Each process makes the same notes, and the log needs them once. A run with no report needs none.
 * Returns a note that cannot wait, since it bears on earlier reports; else NULL.
 */
static const cJSON *keep(cJSON *notes)
{
    const cJSON *due = NULL;
    kept_notes = kept_notes ?: cJSON_CreateArray();
    while (notes->child) {
        cJSON *note = cJSON_DetachItemViaPointer(notes, notes->child);
        if (!floods_is_new_note(note)) {
            cJSON_Delete(note);
            continue;
        }
        cJSON_AddItemToArray(kept_notes, note);
        const char *kind = text_of(note, "kind");
        bool is_object = kind_is(kind, NOTED_OBJECT);
        if (is_object ? *text_of(note, "site") == LOADED_LIMITED
                      : !kind_is(kind, NOTED_BUILD) && !kind_is(kind, NOTED_WRAPPER))
            due = note;
    }
    return has_logged_lesson ? due : NULL;
}

void log_entry_add_kept_notes(cJSON *entry)
{
    if (strcmp(text_of(entry, "action"), actions[LETTER_PASSED]) != 0)
        return;
    has_logged_lesson = true;
    for (int i = 0; i < MOST_NOTES && kept_notes && kept_notes->child; i++)
        cJSON_AddItemToArray(cJSON_GetObjectItem(entry, "notes")
                                 ?: cJSON_AddArrayToObject(entry, "notes"),
                             cJSON_DetachItemViaPointer(kept_notes, kept_notes->child));
}

static void add_text(cJSON *entry, const char *text)
{
    char *copy = policy_format("%s", text), *rest = copy;
    cJSON *details = NULL;
    for (const char *line; (line = strsep(&rest, "\n")) && (*line || !details);) {
        line = text_after(line, message_prefix) ?: line;
        cJSON *json = json_name(line + strspn(line, " "));
        if (details) {
            cJSON_AddItemToArray(details, json);
        } else {
            cJSON_AddItemToObject(entry, "message", json);
            details = cJSON_AddArrayToObject(entry, "details");
        }
    }
    free(copy);
}

cJSON *log_entry_of(const struct letter *letter)
{
    char now[32];
    strftime(now, sizeof now, "%FT%TZ", gmtime(&(time_t){time(NULL)}));
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddNumberToObject(entry, "version", LOG_VERSION);
    cJSON_AddStringToObject(entry, "time", now);
    cJSON_AddNumberToObject(entry, "pid", letter->pid);
    cJSON_AddItemToObject(entry, "program", json_name(letter->program));
    cJSON_AddStringToObject(entry, "action", actions[letter->kind]);
    cJSON *notes = take_lessons(entry, letter);
    bool has_denial = cJSON_HasObjectItem(entry, "kind");
    bool is_only_notes = !has_denial && letter->kind == LETTER_LESSON;
    const cJSON *topic = is_only_notes ? keep(notes) : entry;
    if (!topic) {
        cJSON_Delete(notes);
        cJSON_Delete(entry);
        return NULL;
    }
    if (!has_denial)
        cJSON_AddStringToObject(entry, "kind",
                                is_only_notes                    ? "notes"
                                : letter->kind == LETTER_PASSED  ? "stale"
                                : letter->kind == LETTER_STOPPED ? "fault"
                                                                 : "message");
    if (letter->kind == LETTER_PASSED_UNLEARNABLE)
        cJSON_AddFalseToObject(entry, "learnable");
    char *summary = policy_format("for `cloison learn`: %s (%s) %s", text_of(topic, "subject"),
                                  text_of(topic, "kind"),
                                  text_of(topic, *text_of(topic, "name") ? "name" : "owner"));
    add_text(entry, letter->kind == LETTER_LESSON ? summary : letter->text);
    free(summary);
    if (notes->child)
        cJSON_AddItemToObject(entry, "notes", notes);
    else
        cJSON_Delete(notes);
    return entry;
}
