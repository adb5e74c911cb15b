#include "rtld/heap/spares.h"

#include "rtld/heap/chunks.h"

/* About what glibc keeps. */
#define LARGEST_SPARE_BYTES (32UL << 20)
#define MOST_SPARE_BYTES (64UL << 20)
#define MOST_SPARES 16

static struct block spares[MOST_SPARES + 1];
static size_t count, bytes;

static bool is_zero(uintptr_t page)
{
    const uint64_t *word = (const uint64_t *)page, *end = word + PAGE_BYTES / sizeof *word;
    while (word < end && !(word[0] | word[1] | word[2] | word[3]))
        word += 4;
    return word == end;
}

/* Keeps just the pages that were written, so that a block which is seldom filled costs little. */
static bool wipe(uint32_t region, uintptr_t start, size_t page_count)
{
    static unsigned char is_written[LARGEST_SPARE_BYTES / PAGE_BYTES + 1];
    /* systemd's @system-service lacks mincore. */
    if (session->has_foreign_filter ||
        sys(mincore, start, page_count * PAGE_BYTES, is_written) != 0)
        return false;
    /* The program may have left the pages with other rights, or with guards. */
    region_take(region, start, page_count * PAGE_BYTES, PROT_READ | PROT_WRITE);
    if (!space_restore(start, page_count * PAGE_BYTES))
        return false;
    /* All pages are looked at first, so that the processor can fetch many at once. */
    for (size_t page = 0; page < page_count; page++)
        is_written[page] = (is_written[page] & 1) && !is_zero(start + page * PAGE_BYTES);
    for (size_t first = 0, end = 0; first < page_count; first = end) {
        while (end < page_count && is_written[end] == is_written[first])
            end++;
        size_t size = (end - first) * PAGE_BYTES;
        if (is_written[first])
            arch_zero(start + first * PAGE_BYTES, size);
        else if (sys(madvise, start + first * PAGE_BYTES, size, MADV_DONTNEED) != 0)
            return false;
    }
    return true;
}

bool spares_keep(const struct block *block)
{
    size_t used = block_used_bytes(block->size, block->capacity);
    uint32_t region = site_region(block->seen.allocated);
    if (!chunks_need_no_sweep(region, block->pool) || block->size > LARGEST_SPARE_BYTES ||
        !wipe(region, block->start, align_up(used, PAGE_BYTES) / PAGE_BYTES))
        return false;
    spares[count++] = *block;
    bytes += block->size;
    return true;
}

static bool take(size_t index, struct block *block)
{
    if (index == count)
        return false;
    *block = spares[index];
    bytes -= block->size;
    for (count--; index < count; index++)
        spares[index] = spares[index + 1];
    return true;
}

bool spares_take(const struct pool *pool, uint32_t region, struct block *block)
{
    size_t index = 0;
    while (index < count &&
           (spares[index].pool != pool || site_region(spares[index].seen.allocated) != region))
        index++;
    return take(index, block);
}

bool spares_take_excess(bool is_forced, struct block *block)
{
    return (is_forced || count > MOST_SPARES || bytes > MOST_SPARE_BYTES) && take(0, block);
}
