/* A command line of cloison-cc's, sorted by who takes each word. */
#ifndef CLOISON_CC_COMMAND_H
#define CLOISON_CC_COMMAND_H

#include <stdbool.h>

#include "policy/files/memory.h"

typedef LIST(const char *) word_list;

/* Where to stop. The earliest that is asked for wins. */
enum stage {
    STAGE_PREPROCESS,
    STAGE_CHECK,
    STAGE_COMPILE,
    STAGE_ASSEMBLE,
    STAGE_LINK,
};

struct source {
    const char *path, *language;
    size_t link_word; /* Where its object file goes among the linker's words. */
};

struct command {
    const char *target, *output;
    enum stage stage;
    LIST(struct source) sources;
    word_list compiler_words, linker_words, policies;
    word_list inputs; /* Files and libraries. */
    bool is_shared, is_partial, is_verbose, takes_only_archives;
    bool omits_headers, omits_start, omits_libraries, allows_empty_compartments;
};

struct command command_read(char **arguments);

#endif
