#include "rtld/memory.h"

#include <string.h>

#include "base/text.h"

#define BLOCK_BYTES (256 * 1024UL)

void *memory_keep(size_t size)
{
    static char *next;
    static size_t left;
    size = align_up(size, sizeof(uint64_t));
    if (size > left) {
        left = align_up(size, BLOCK_BYTES);
        next = sys_allocate(left);
    }
    if (!next)
        refuse("%s", text_error(-ENOMEM));
    left -= size;
    next += size;
    return next - size;
}

const char *memory_keep_text(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(memory_keep(size), text, size);
}
