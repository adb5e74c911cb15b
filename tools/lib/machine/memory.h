/* RAM with a tag for each 16 bytes. Copies share their pages until one of them writes. */
#ifndef MACHINE_MEMORY_H
#define MACHINE_MEMORY_H

#include <stddef.h>

#include "formats/purecap/board.h"
#include "tools/lib/machine/capability.h"

#define MEMORY_PAGE_BYTES 0x8000

struct memory_page {
    uint8_t bytes[MEMORY_PAGE_BYTES];
    bool tags[MEMORY_PAGE_BYTES / CAPABILITY_BYTES];
    size_t users;
};

struct memory {
    uint64_t start;
    struct memory_page *pages[BOARD_RAM_BYTES / MEMORY_PAGE_BYTES]; /* NULL until written. */
};

/* NULL outside RAM, and for a page that was never written. RAM starts at a page's start. */
static inline struct memory_page *memory_page_at(const struct memory *memory, uint64_t address)
{
    uint64_t offset = address - memory->start;
    return offset < BOARD_RAM_BYTES ? memory->pages[offset / MEMORY_PAGE_BYTES] : NULL;
}

/* To be called on a bytewise copy. */
void memory_share(struct memory *memory);
void memory_release(struct memory *memory);

/* All return false, and change nothing, unless the whole range is RAM. Writes clear tags. */
bool memory_read(const struct memory *memory, uint64_t address, void *bytes, size_t size);
bool memory_write(struct memory *memory, uint64_t address, const void *bytes, size_t size);
/* Of up to eight bytes. */
bool memory_read_integer(const struct memory *memory, uint64_t address, unsigned size,
                         uint64_t *value);
/* The address must be aligned. */
bool memory_read_capability(const struct memory *memory, uint64_t address,
                            struct capability *capability);
bool memory_write_capability(struct memory *memory, uint64_t address, struct capability capability);

#endif
