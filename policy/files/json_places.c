/*
 * cJSON parses a policy, but its tree keeps no positions and its refusal gives no cause. This file
 * adds both, by looking over the part of the text that cJSON has accepted.
 */
#include "policy/files/reader.h"
#include "policy/files/reading.h"

#include <cjson/cJSON.h>
#include <string.h>

#define SPACE " \t\r\n"
#define PUNCTUATION "{}[],:"
/* All that numbers, true, false and null are written with. */
#define SCALAR "0123456789+-.Eaeflnrstu"

static _Noreturn void fail_at(struct reading *reading, const char *at, const char *cause)
{
    reading_fail(reading, reading_place(reading, at), policy_format("invalid JSON: %s", cause));
}

/* cJSON lets a string run over lines, and silently cuts one short at \u0000 or at a bad \u. */
static const char *end_of_string(struct reading *reading, const char *quote)
{
    const char *at = quote + 1;
    for (; *at != '"'; at += *at == '\\' ? 2 : 1) {
        if (!*at || *at == '\n' || *at == '\r')
            fail_at(reading, quote, "this string is not closed on its line");
        if ((unsigned char)*at < ' ')
            fail_at(reading, at, "a control character in a string must be escaped");
        if (*at == '\\' && (!at[1] || !strchr("\"\\/bfnrtu", at[1])))
            fail_at(reading, at, "unknown escape; a glob's backslash is written \\\\");
        if (strncmp(at, "\\u", 2) == 0 && strspn(at + 2, "0123456789abcdefABCDEF") < 4)
            fail_at(reading, at, "\\u needs four hexadecimal digits");
        if (strncmp(at, "\\u0000", 6) == 0)
            fail_at(reading, at, "a string cannot hold \\u0000");
    }
    return at + 1;
}

/* The last byte before `at` that is not white space, or NULL. */
static const char *last_before(const struct reading *reading, const char *at)
{
    while (at > reading->text && strchr(SPACE, at[-1]))
        at--;
    return at > reading->text ? at - 1 : NULL;
}

static bool is_scalar(const char *word)
{
    const char *end = word;
    cJSON *value = cJSON_ParseWithOpts(word, &end, false);
    bool is_whole = value && strchr(SPACE PUNCTUATION "\"", *end) && strchr(SCALAR, *word);
    cJSON_Delete(value);
    return is_whole;
}

/* Names the likely slip for a refusal at `at`, inside `depth` open brackets. */
static _Noreturn void explain(struct reading *reading, const char *at, int depth)
{
    /* cJSON takes as much of a word as makes a value, so the word may have started earlier. */
    while (!strchr(SPACE PUNCTUATION "\"", *at) && at > reading->text && strchr(SCALAR, at[-1]))
        at--;
    const char *before = last_before(reading, at);
    bool is_word = !strchr(PUNCTUATION "\"", *at) && !is_scalar(at);
    if (!*at)
        fail_at(reading, at, "the file ends before every '{' and '[' is closed");
    if (before && depth == 0)
        fail_at(reading, at, "text follows the end of the policy");
    if (*at == '/' || *at == '#')
        fail_at(reading, at, "there are no comments in JSON; use a \"comment\" key");
    if (is_word && !before)
        fail_at(reading, at, "a policy starts with '{' or with the line \"Version 1\"");
    if ((unsigned char)*at > '~')
        fail_at(reading, at, "only plain spaces and straight double quotes may stand here");
    if (is_word)
        fail_at(reading, at, "expected a string in double quotes, a number, true or false");
    if (before && *before == ',' && strchr("}]", *at))
        fail_at(reading, before, "a comma cannot follow the last item");
    if (before && !strchr("{[,:", *before) && !strchr("}],:", *at))
        fail_at(reading, at, "a ',' or ':' is missing before this");
    size_t length = *at == '"' ? (size_t)(end_of_string(reading, at) - at)
                               : strcspn(at, SPACE PUNCTUATION "\"") ?: 1;
    reading_fail(
        reading, reading_place(reading, at),
        policy_format("invalid JSON: unexpected %.*s", length < 60 ? (int)length : 60, at));
}

/* Notes where each key and value before `stop` starts. Returns how many brackets stay open. */
static int note_places(struct reading *reading, const char *stop)
{
    int depth = 0;
    for (const char *at = reading->text, *end; at < stop; at = end) {
        end = *at == '"'                       ? end_of_string(reading, at)
              : strchr(SPACE PUNCTUATION, *at) ? at + 1
                                               : at + strspn(at, SCALAR);
        /* cJSON passes over stray control characters, and may stop in the middle of a value. */
        if (end == at || end > stop)
            explain(reading, at, depth);
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        if (depth > POLICY_MAX_DEPTH)
            reading_fail(reading, reading_place(reading, at),
                         policy_format("it is nested more than %d levels deep", POLICY_MAX_DEPTH));
        if (!strchr(SPACE "}],:", *at))
            list_add(&reading->places, reading_place(reading, at));
    }
    return depth;
}

static int number_items(cJSON *item, int next)
{
    for (; item; item = item->next) {
        item->valueint = item->string ? next + 1 : next;
        next = number_items(item->child, item->valueint + 1);
    }
    return next;
}

/* Where a key's opening quote is missing, cJSON stops one byte after the mistake. */
static const char *place_of_refusal(const struct reading *reading, const char *stop)
{
    if (stop == reading->text || strchr(SPACE "\"", stop[-1]))
        return stop;
    /* In an array these bytes may start a value. But no refusal of a value stops at a space. */
    if (strchr("{[0123456789", stop[-1]) && !(*stop && strchr(SPACE, *stop)))
        return stop;
    const char *before = last_before(reading, stop - 1);
    return before && (*before == ',' || (*before == '{' && stop[-1] != '}')) ? stop - 1 : stop;
}

void parse_json(struct reading *reading)
{
    const char *stop = reading->text;
    reading->places.count = 0;
    cJSON_Delete(reading->json);
    reading->json = cJSON_ParseWithOpts(reading->text, &stop, true);
    if (!reading->json)
        stop = place_of_refusal(reading, stop);
    int depth = note_places(reading, stop);
    if (!reading->json)
        explain(reading, stop, depth);
    number_items(reading->json, 0);
}
