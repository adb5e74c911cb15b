/* The programs that cloison-cc runs, and the files that it hands between them. */
#ifndef CLOISON_CC_PROGRAMS_H
#define CLOISON_CC_PROGRAMS_H

#include "base/text.h"
#include "tools/cloison-cc/command.h"

/* Says why, and exits with status 1. */
_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1);

/* A file of the installation, which must exist. */
const char *installed(const char *relative_path);
/* A new name that ends with this one, in a folder that goes when the process exits. */
const char *scratch_file(const char *name);

#define add_words(list, ...) words_add(list, (const char *[]){__VA_ARGS__, NULL})
void words_add(word_list *list, const char *const *words);
void words_append(word_list *list, const word_list *more);

/* Exits if the program fails. Its output goes to the file `output`, unless that is NULL. */
void run(const struct command *command, word_list words, const char *output);

#endif
