#include "tools/cloison-ld/response.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "tools/cloison-ld/files.h"
#include "tools/cloison-ld/report.h"

#define DEEPEST_NESTING 32
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Unquotes the word at `text` in place, and returns what follows it. */
static char *take_word(char *text, const char *path)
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
        fatal("%s: a %c is never closed", path, quote);
    text += *text != '\0';
    *word = '\0';
    return text;
}

static void expand(name_list *arguments, const char *argument, unsigned depth)
{
    /* An @ that names no file is an ordinary character, as in "-rpath @origin". */
    if (*argument != '@' || access(argument + 1, F_OK) != 0) {
        list_add(arguments, argument);
        return;
    }
    const char *path = argument + 1;
    if (depth == DEEPEST_NESTING)
        fatal("%s: response files include one another more than %d deep", path, DEEPEST_NESTING);
    char *text = read_text(path);
    if (text_after(text, BYTE_ORDER_MARK))
        text += strlen(BYTE_ORDER_MARK);
    while (*(text += strspn(text, " \t\n\v\f\r"))) {
        char *word = text;
        text = take_word(word, path);
        expand(arguments, word, depth + 1);
    }
}

void response_expand(name_list *arguments, const char *argument)
{
    expand(arguments, argument, 0);
}

void response_write(const char *path, const char *const *arguments, size_t count)
{
    FILE *file = start_writing(path);
    for (size_t i = 0; i < count; i++) {
        fputc('"', file);
        for (const char *at = arguments[i]; *at; at++) {
            if (*at == '"' || *at == '\\')
                fputc('\\', file);
            fputc(*at, file);
        }
        fputs("\"\n", file);
    }
    finish_writing(file, path);
}
