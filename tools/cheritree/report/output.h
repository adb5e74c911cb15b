/* Files that appear whole or not at all, and text that stays text in them. Failures are fatal. */
#ifndef CHERITREE_OUTPUT_H
#define CHERITREE_OUTPUT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct output {
    FILE *file;
    const char *path;
    char *destination, *temporary; /* NULL for a stream or a device. */
};

/* Refuses if writing `path` would replace `other`. */
void output_protect(const char *path, const char *other);
void output_try(const char *path);
/* "-" is standard output. */
struct output output_start(const char *path);
void output_finish(struct output *output);
/* Writes the text to standard output, and flushes it. */
void put_standard_output(const char *text);

/* From now on no name shows these bytes, as that of a mapped file might. */
void output_withhold(const char *bytes, size_t size);
/* Malloc'd. The functions below do this themselves. */
char *output_without_secrets(const char *name);

/* For a terminal, and padded to `width`. */
void put_name(FILE *file, const char *name, int width);
void put_xml(FILE *file, const char *name);
/* With its quotes. It can stand inside an HTML script. */
void put_json(FILE *file, const char *name);

struct size_text {
    char text[16];
};
/* Three digits and a decimal unit. */
struct size_text size_text(uint64_t bytes);

#endif
