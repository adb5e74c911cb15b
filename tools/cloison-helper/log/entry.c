#include "tools/cloison-helper/log/entry.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/numbers.h"
#include "base/text.h"
#include "policy/files/memory.h"
#include "policy/files/visible.h"
#include "policy/lessons.h"

static const char *const actions[] = {
    [LETTER_STOPPED] = "stopped", [LETTER_FAILED] = "failed",
    [LETTER_PASSED] = "passed",   [LETTER_PASSED_UNLEARNABLE] = "passed",
    [LETTER_REFUSAL] = "refused", [LETTER_NOTICE] = "none",
};

static const char *const kinds[128] = {
    [DENIED_FUNCTION] = "function",   [DENIED_VARIABLE] = "variable",
    [DENIED_SYSCALL] = "syscall",     [DENIED_DIRECT_SYSCALL] = "direct-syscall",
    [DENIED_READ] = "read",           [DENIED_WRITE] = "write",
    [DENIED_PATH_READ] = "path-read", [DENIED_PATH_WRITE] = "path-write",
    [DENIED_OUTRIGHT] = "outright",
};

/* In the order of a lesson's record. */
static const char *const fields[] = {"subject", "owner", "name", "site"};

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

static void add_denial(cJSON *entry, const struct letter *letter)
{
    const char *at = letter->lessons, *end = at + letter->lessons_size;
    const char *kind = at < end && !end[-1] ? kinds[*at++ & 127] : NULL;
    cJSON_AddStringToObject(entry, "kind",
                            kind
                                ?: letter->kind < LETTER_REFUSAL ? "fault"
                                                                 : "message");
    for (size_t i = 0; kind && i < COUNT_OF(fields) && at < end; i++, at += strlen(at) + 1)
        if (*at)
            cJSON_AddItemToObject(entry, fields[i], exact_name(at));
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
    add_denial(entry, letter);
    if (letter->kind == LETTER_PASSED_UNLEARNABLE)
        cJSON_AddFalseToObject(entry, "learnable");
    add_text(entry, letter->text);
    return entry;
}
