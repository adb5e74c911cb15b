#ifndef TOOLS_INPUT_H
#define TOOLS_INPUT_H

enum text_problem {
    TEXT_READ,
    TEXT_UNREADABLE, /* errno says why. */
    TEXT_HOLDS_NUL,
};

/* Reads a whole file into `text`, which is malloc'd. */
enum text_problem read_text_file(const char *path, char **text);

/* It takes a message as printf does, and does not return. */
typedef void input_failure(const char *format, ...);

/* The same, but a problem goes to `fail`. */
char *read_text_or_fail(const char *path, input_failure *fail);

#endif
