#ifndef TOOLS_INPUT_H
#define TOOLS_INPUT_H

enum text_problem {
    TEXT_READ,
    TEXT_UNREADABLE, /* errno says why. */
    TEXT_HOLDS_NUL,
};

/* Reads a whole file into `text`, which is malloc'd. */
enum text_problem read_text_file(const char *path, char **text);

#endif
