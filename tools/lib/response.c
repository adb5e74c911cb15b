#include "tools/lib/response.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "policy/files/memory.h"
#include "policy/utf8.h"

#define DEEPEST_NESTING 32

typedef LIST(const char *) argument_list;

/* Unquotes the word at `text` in place, and returns what follows it. */
static char *take_word(char *text, const char *path, input_failure *fail)
{
    char *word = text, quote = 0;
    for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
        if (*text == '\\' && text[1])
            *word++ = *++text;
        else if (*text == quote)
            quote = 0;
        else if (!quote && (*text == '"' || *text == '\''))
            quote = *text;
        else
            *word++ = *text;
    }
    if (quote)
        fail("%s: a %c is never closed", path, quote);
    text += *text != '\0';
    *word = '\0';
    return text;
}

static void expand(argument_list *arguments, const char *argument, unsigned depth,
                   input_failure *fail)
{
    /* An @ that names no file is an ordinary character, as in "-rpath @origin". */
    if (*argument != '@' || access(argument + 1, F_OK) != 0) {
        list_add(arguments, argument);
        return;
    }
    const char *path = argument + 1;
    if (depth == DEEPEST_NESTING)
        fail("%s: response files include one another more than %d deep", path, DEEPEST_NESTING);
    char *text = read_text_or_fail(path, fail);
    if (text_after(text, BYTE_ORDER_MARK))
        text += strlen(BYTE_ORDER_MARK);
    while (*(text += strspn(text, " \t\n\v\f\r"))) {
        char *word = text;
        text = take_word(word, path, fail);
        expand(arguments, word, depth + 1, fail);
    }
}

const char **response_expand(char **arguments, input_failure *fail)
{
    argument_list all = {0};
    while (*arguments)
        expand(&all, *arguments++, 0, fail);
    list_add(&all, NULL);
    return all.items;
}
