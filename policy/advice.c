#include "policy/advice.h"

#include "policy/utf8.h"

#define QUOTED_BYTES 512

struct policy_glob_piece policy_glob_quote(const char **name, bool is_bracketed)
{
    char first = **name;
    size_t length = policy_utf8_length(*name);
    struct policy_glob_piece piece = {{0}};
    if (first == ' ')
        piece = (struct policy_glob_piece){"[ ]"};
    else if (!length || (unsigned char)first < ' ')
        piece = (struct policy_glob_piece){"?"};
    else if (first == '*' || first == '?' || first == '\\' || (first == '[' && !is_bracketed))
        piece = (struct policy_glob_piece){{'\\', first}};
    else
        for (size_t i = 0; i < length; i++)
            piece.text[i] = (*name)[i];
    *name += length ? length : 1;
    return piece;
}

bool policy_name_is_bracketed(const char *name)
{
    const char *last = name;
    while (*last && last[1])
        last++;
    return *name == '[' && *last == ']';
}

struct quoted {
    char text[QUOTED_BYTES];
};

/* As a glob within a string of JSON. */
static struct quoted quote(const char *name)
{
    struct quoted quoted;
    char *end = quoted.text;
    for (bool is_bracketed = policy_name_is_bracketed(name);
         *name && end + 2 * sizeof(struct policy_glob_piece) < quoted.text + QUOTED_BYTES;) {
        struct policy_glob_piece piece = policy_glob_quote(&name, is_bracketed);
        for (const char *at = piece.text; *at; *end++ = *at++)
            if (*at == '"' || *at == '\\')
                *end++ = '\\';
    }
    *end = '\0';
    return quoted;
}

void policy_advise(const struct denial *denial, char line[LINE_BYTES])
{
    const char *permissions =
        denial->kind == DENIED_WRITE || denial->kind == DENIED_PATH_WRITE ? "rw" : "r";
    if (denial->kind == DENIED_PATH_READ || denial->kind == DENIED_PATH_WRITE) {
        text_format(
            line, LINE_BYTES,
            "  this rule in \"paths\" would let it pass: {\"subject\": \"%s\", \"permissions\": "
            "\"%s\", \"allow\": [\"%s\"]}",
            quote(denial->subject).text, permissions, quote(denial->symbol).text);
        return;
    }
    bool has_site = denial->site && *denial->site;
    text_format(
        line, LINE_BYTES,
        "  this rule in \"shares\" would let it pass: {\"subject\": \"%s\", \"permissions\": "
        "\"%s\", \"owner\": \"%s\", \"regions\": [\"%s\"]%s%s%s%s%s}",
        quote(denial->subject).text, permissions, quote(denial->owner).text, denial->symbol,
        has_site ? ", \"" : "", has_site ? policy_narrowing_key(denial->symbol) : "",
        has_site ? "\": [\"" : "", quote(has_site ? denial->site : "").text, has_site ? "\"]" : "");
}
