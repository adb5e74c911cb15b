/* What the libFuzzer targets share. */
#ifndef TESTS_FUZZ_TARGETS_FUZZ_H
#define TESTS_FUZZ_TARGETS_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition)                                                                         \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), abort()))

/* Reads all of it, so that the sanitizer sees where it ends. */
static inline void use_text(const char *text)
{
    volatile size_t length = strlen(text);
    (void)length;
}

/* A copy that is aligned, may be written, and has nothing after it. */
static inline void *copy_of(const void *data, size_t size)
{
    void *copy = malloc(size);
    REQUIRE(copy);
    return memcpy(copy, data, size);
}

#endif
