#include "tools/cheritree/secrets.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "policy/utf8.h"
#include "tools/cheritree/ranges.h"

#define CHUNK_BYTES (1UL << 20)

struct secret secret_of_text(char *text)
{
    struct secret secret = {.bytes = policy_format("%s", text), .size = strlen(text)};
    /* Any user can read a process's arguments. */
    memset(text, '*', secret.size);
    return secret;
}

static bool is_text(const char *bytes, size_t size)
{
    for (size_t at = 0, length; at < size; at += length) {
        length = policy_utf8_length(bytes + at);
        if (!length || (iscntrl((unsigned char)bytes[at]) && !isspace((unsigned char)bytes[at])))
            return false;
    }
    return true;
}

/* An editor adds these, and a program that reads the file takes them off. */
static void trim_text(struct secret *secret)
{
    if (text_after(secret->bytes, BYTE_ORDER_MARK)) {
        secret->bytes += strlen(BYTE_ORDER_MARK);
        secret->size -= strlen(BYTE_ORDER_MARK);
    }
    while (secret->size && strchr("\r\n", secret->bytes[secret->size - 1]))
        secret->size--;
}

/* A key may start like a byte-order mark by chance, but would not then have a zero in each pair. */
static bool is_utf16(const char *bytes, size_t size)
{
    bool is_little = text_after(bytes, "\xff\xfe");
    size_t zeros = 0;
    for (size_t at = 2 + is_little; at < size; at += 2)
        zeros += !bytes[at];
    return (is_little || text_after(bytes, "\xfe\xff")) && zeros > size / 4;
}

struct secret secret_of_file(const char *path)
{
    char *bytes = allocate_zeroed(MOST_SECRET_BYTES + 2);
    FILE *file = fopen(path, "re");
    size_t size = file ? fread(bytes, 1, MOST_SECRET_BYTES + 1, file) : 0;
    if (!file || ferror(file))
        refuse("--find-file: cannot read %s: %s", path, strerror(errno));
    fclose(file);
    if (size > MOST_SECRET_BYTES)
        refuse("--find-file %s: it has more than %lu bytes; give a part of it", path,
               MOST_SECRET_BYTES);
    if (is_utf16(bytes, size))
        refuse("--find-file %s: it is UTF-16 text; save it as UTF-8, or without the byte-order "
               "mark if the program keeps it as UTF-16",
               path);
    struct secret secret = {.file = path, .bytes = bytes, .size = size};
    if (is_text(bytes, size))
        trim_text(&secret);
    if (!secret.size)
        refuse("--find-file %s: it is empty", path);
    if (!*secret.bytes && memcmp(secret.bytes, secret.bytes + 1, secret.size - 1) == 0)
        refuse("--find-file %s: it holds only zeros, as all unused memory does", path);
    return secret;
}

void secret_search(struct secret *secret, uint64_t start, uint64_t end, uint64_t limit,
                   memory_reader *read, void *state)
{
    static char chunk[CHUNK_BYTES + MOST_SECRET_BYTES];
    while (start < end) {
        uint64_t last = secret->copies.count ? list_end(&secret->copies)[-1].start : 0;
        if (secret->copies.count && start - last < secret->size) {
            start = last + secret->size;
            continue;
        }
        uint64_t next = end - start > CHUNK_BYTES ? start + CHUNK_BYTES : end;
        size_t size = (next + secret->size - 1 < limit ? next + secret->size - 1 : limit) - start;
        read(state, start, chunk, size);
        for (const char *at = chunk;
             (at = memmem(at, (size_t)(chunk + size - at), secret->bytes, secret->size));
             at += secret->size) {
            uint64_t address = start + (uint64_t)(at - chunk);
            if (secret->copies.count == MOST_COPIES)
                refuse("--find: there are more than %d copies of those bytes; give a longer secret",
                       MOST_COPIES);
            list_add(&secret->copies, {.start = address, .end = address + secret->size});
        }
        start = next;
    }
}
