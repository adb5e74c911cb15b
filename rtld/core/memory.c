#include "rtld/core/memory.h"

#include <string.h>

#include "base/text.h"
#include "rtld/core/shortage.h"
#include "rtld/keys/keys.h"

#define BLOCK_BYTES (256 * 1024UL)

struct kept_block *kept_blocks;

void *memory_keep(size_t size)
{
    static char *next;
    static size_t left;
    size = align_up(size, sizeof(uint64_t));
    if (size > left) {
        left = align_up(sizeof *kept_blocks + size, BLOCK_BYTES);
        struct kept_block *block = keys_allocate(left);
        if (!block)
            refuse("%s", shortage_cause());
        *block = (struct kept_block){kept_blocks, left};
        kept_blocks = block;
        next = (char *)(block + 1);
        left -= sizeof *block;
    }
    left -= size;
    next += size;
    return next - size;
}

const char *memory_keep_text(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(memory_keep(size), text, size);
}
