#include "tools/lib/machine/memory.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static struct memory_page blank_page;

void memory_share(struct memory *memory)
{
    for (size_t i = 0; i < BOARD_RAM_BYTES / MEMORY_PAGE_BYTES; i++)
        if (memory->pages[i])
            memory->pages[i]->users++;
}

void memory_release(struct memory *memory)
{
    for (size_t i = 0; i < BOARD_RAM_BYTES / MEMORY_PAGE_BYTES; i++)
        if (memory->pages[i] && --memory->pages[i]->users == 0)
            free(memory->pages[i]);
}

static bool memory_holds(const struct memory *memory, uint64_t address, uint64_t size)
{
    return size <= BOARD_RAM_BYTES && address - memory->start <= BOARD_RAM_BYTES - size;
}

static const struct memory_page *page_to_read(const struct memory *memory, uint64_t address)
{
    const struct memory_page *page = memory->pages[(address - memory->start) / MEMORY_PAGE_BYTES];
    return page ? page : &blank_page;
}

static struct memory_page *page_to_write(struct memory *memory, uint64_t address)
{
    struct memory_page **slot = &memory->pages[(address - memory->start) / MEMORY_PAGE_BYTES];
    if (*slot && (*slot)->users == 1)
        return *slot;
    struct memory_page *copy = malloc(sizeof *copy);
    if (!copy)
        refuse("there is no memory left for the capability machine");
    *copy = *page_to_read(memory, address);
    copy->users = 1;
    if (*slot)
        (*slot)->users--;
    return *slot = copy;
}

static size_t part_in_page(uint64_t address, size_t size)
{
    size_t room = MEMORY_PAGE_BYTES - address % MEMORY_PAGE_BYTES;
    return size < room ? size : room;
}

bool memory_read(const struct memory *memory, uint64_t address, void *bytes, size_t size)
{
    if (!memory_holds(memory, address, size))
        return false;
    for (size_t done = 0, part; done < size; done += part, address += part) {
        part = part_in_page(address, size - done);
        memcpy((char *)bytes + done,
               page_to_read(memory, address)->bytes + address % MEMORY_PAGE_BYTES, part);
    }
    return true;
}

bool memory_write(struct memory *memory, uint64_t address, const void *bytes, size_t size)
{
    if (!memory_holds(memory, address, size))
        return false;
    for (size_t done = 0, part; done < size; done += part, address += part) {
        part = part_in_page(address, size - done);
        struct memory_page *page = page_to_write(memory, address);
        size_t at = address % MEMORY_PAGE_BYTES, last = (at + part - 1) / CAPABILITY_BYTES;
        memmove(page->bytes + at, (const char *)bytes + done, part);
        page->tags[last] = false;
        for (size_t granule = at / CAPABILITY_BYTES; granule < last; granule++)
            page->tags[granule] = false;
    }
    return true;
}

bool memory_read_integer(const struct memory *memory, uint64_t address, unsigned size,
                         uint64_t *value)
{
    *value = 0;
    size_t at = address % MEMORY_PAGE_BYTES;
    if (at > MEMORY_PAGE_BYTES - sizeof *value || !memory_holds(memory, address, size))
        return memory_read(memory, address, value, size);
    /* A copy of fixed size is one move. */
    memcpy(value, page_to_read(memory, address)->bytes + at, sizeof *value);
    *value &= ones(8 * size);
    return true;
}

bool memory_read_capability(const struct memory *memory, uint64_t address,
                            struct capability *capability)
{
    if (!memory_holds(memory, address, CAPABILITY_BYTES))
        return false;
    const struct memory_page *page = page_to_read(memory, address);
    size_t at = address % MEMORY_PAGE_BYTES;
    memcpy(capability, page->bytes + at, CAPABILITY_BYTES);
    capability->tag = page->tags[at / CAPABILITY_BYTES];
    return true;
}

bool memory_write_capability(struct memory *memory, uint64_t address, struct capability capability)
{
    if (!memory_holds(memory, address, CAPABILITY_BYTES))
        return false;
    struct memory_page *page = page_to_write(memory, address);
    size_t at = address % MEMORY_PAGE_BYTES;
    memcpy(page->bytes + at, &capability, CAPABILITY_BYTES);
    page->tags[at / CAPABILITY_BYTES] = capability.tag;
    return true;
}
