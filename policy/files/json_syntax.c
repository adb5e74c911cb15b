/*
 * cJSON builds the tree, but keeps no positions, gives no causes, and cuts a string short at an
 * escaped NUL. One pass over the tokens makes up for that, and applies the depth limit first.
 */
#include "policy/files/reader.h"
#include "policy/files/reading.h"

#include <cjson/cJSON.h>
#include <string.h>

#define SPACE " \t\r\n"
#define PUNCTUATION "{}[],:"

static _Noreturn void fail_at(struct reading *reading, const char *at, const char *cause)
{
    reading_fail(reading, reading_place(reading, at), policy_format("invalid JSON: %s", cause));
}

static void check_escape(struct reading *reading, const char *backslash)
{
    if (backslash[1] != 'u') {
        if (!backslash[1] || !strchr("\"\\/bfnrt", backslash[1]))
            fail_at(reading, backslash, "unknown escape; a glob's backslash is written \\\\");
        return;
    }
    for (const char *digit = backslash + 2; digit < backslash + 6; digit++)
        if (!*digit || !strchr("0123456789abcdefABCDEF", *digit))
            fail_at(reading, backslash, "\\u needs four hexadecimal digits");
    if (strncmp(backslash, "\\u0000", 6) == 0)
        fail_at(reading, backslash, "a string cannot hold \\u0000");
}

static const char *end_of_string(struct reading *reading, const char *quote)
{
    const char *at = quote + 1;
    for (; *at != '"'; at++) {
        if (!*at || *at == '\n' || *at == '\r')
            fail_at(reading, quote, "this string is not closed on its line");
        if ((unsigned char)*at < ' ')
            fail_at(reading, at, "a control character in a string must be escaped");
        if (*at == '\\')
            check_escape(reading, at++);
    }
    return at + 1;
}

static bool is_word(const char *token, size_t length, const char *word)
{
    return length == strlen(word) && strncmp(token, word, length) == 0;
}

static const char *end_of_word(struct reading *reading, const char *token)
{
    size_t length = strcspn(token, SPACE PUNCTUATION "\"");
    if (strspn(token, "0123456789+-.eE") == length || is_word(token, length, "true") ||
        is_word(token, length, "false") || is_word(token, length, "null"))
        return token + length;
    if (*token == '/' || *token == '#')
        fail_at(reading, token, "there are no comments in JSON; use a \"comment\" key");
    if (token == reading->text)
        fail_at(reading, token, "a policy starts with '{' or with the line \"Version 1\"");
    if ((unsigned char)*token > '~')
        fail_at(reading, token, "only plain spaces and straight double quotes may stand here");
    fail_at(reading, token, "expected a string in double quotes, a number, true or false");
}

static const char *end_of_token(struct reading *reading, const char *token)
{
    if (strchr(PUNCTUATION, *token))
        return token + 1;
    return *token == '"' ? end_of_string(reading, token) : end_of_word(reading, token);
}

static const char *skip_space(const char *at)
{
    return at + strspn(at, SPACE);
}

/* `previous` and `token` are neighbours. These slips are common enough to name. */
static void check_neighbours(struct reading *reading, const char *previous, const char *token)
{
    if (*previous == ',' && strchr("}]", *token))
        fail_at(reading, previous, "a comma cannot follow the last item");
    if (!strchr("{[,:", *previous) && !strchr("}],:", *token))
        fail_at(reading, token, "a ',' or ':' is missing before this");
}

static void scan_tokens(struct reading *reading)
{
    int depth = 0;
    const char *previous = NULL;
    for (const char *token = skip_space(reading->text); *token;) {
        if (previous && depth <= 0)
            fail_at(reading, token, "text follows the end of the policy");
        const char *end = end_of_token(reading, token);
        if (previous)
            check_neighbours(reading, previous, token);
        depth += (*token == '{' || *token == '[') - (*token == '}' || *token == ']');
        if (depth > POLICY_MAX_DEPTH)
            reading_fail(reading, reading_place(reading, token),
                         policy_format("it is nested more than %d levels deep", POLICY_MAX_DEPTH));
        if (!strchr("}],:", *token))
            *POLICY_APPEND(&reading->places, struct policy_place) = reading_place(reading, token);
        previous = token;
        token = skip_space(end);
    }
}

static _Noreturn void explain_refusal(struct reading *reading, const char *stop)
{
    const char *token = skip_space(reading->text);
    while (*token && end_of_token(reading, token) <= stop)
        token = skip_space(end_of_token(reading, token));
    if (!*token)
        fail_at(reading, token, "the file ends before every '{' and '[' is closed");
    int length = end_of_token(reading, token) - token;
    reading_fail(reading, reading_place(reading, token),
                 policy_format("invalid JSON: unexpected %.*s", length < 60 ? length : 60, token));
}

static int number_items(cJSON *item, int next)
{
    for (; item; item = item->next) {
        item->valueint = item->string ? next + 1 : next;
        next = number_items(item->child, item->valueint + 1);
    }
    return next;
}

void parse_json(struct reading *reading)
{
    reading->places.count = 0;
    scan_tokens(reading);
    const char *stop = reading->text;
    cJSON_Delete(reading->json);
    reading->json = cJSON_ParseWithOpts(reading->text, &stop, true);
    if (!reading->json)
        explain_refusal(reading, stop);
    number_items(reading->json, 0);
}
