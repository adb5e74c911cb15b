/* Whole-file input and output, and the temporary files of a link. Failures are fatal. */
#ifndef CLOISON_LD_FILES_H
#define CLOISON_LD_FILES_H

#include <stdio.h>

#define SCRATCH_PLAIN_NAME "plain"

enum scratch_file {
    SCRATCH_ARGUMENTS,
    SCRATCH_STDOUT,
    SCRATCH_STDERR,
    SCRATCH_PLAIN_IMAGE,
    SCRATCH_PLACED_IMAGE,
    SCRATCH_SCRIPT,
    SCRATCH_TABLE,
    SCRATCH_DEPENDENCIES,
    SCRATCH_FILE_COUNT
};

/* In a private folder that is removed at exit, and on a signal that asks to stop. */
const char *scratch_path(enum scratch_file file);

char *read_text(const char *path);
FILE *start_writing(const char *path);
void finish_writing(FILE *file, const char *path);

#endif
