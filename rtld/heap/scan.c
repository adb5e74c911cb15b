#include "rtld/heap/scan.h"

#include <sys/sysinfo.h>

#include "policy/builtin.h"
#include "rtld/blocks/color.h"
#include "rtld/core/memory.h"
#include "rtld/core/process.h"

#define BATCH_PAGES 16384
/* Asking the kernel about fewer pages costs more than reading them. */
#define FEWEST_PAGES_TO_ASK 4
#define PAGEMAP_PRESENT_OR_SWAPPED (3ULL << 62)
#define PAGEMAP_BATCH 512
#define LINE_WORDS 8
/* The processor's own prefetching stops at the end of each page. */
#define PREFETCH_WORDS 512

static struct {
    void *escape[5];
    uintptr_t low, high;
    size_t bytes, limit;
    bool has_faulted, trusts_residence;
    int pagemap;
} scan;

static unsigned char is_touched[BATCH_PAGES] __attribute__((aligned(8)));

/* The addresses at which each zone has blocks. Text often looks like an address near them. */
#define ZONE_COUNT ((POINTER_MASK >> ZONE_BITS) + 1)
static struct {
    uintptr_t low[ZONE_COUNT], size[ZONE_COUNT];
} extents;

static void note_extent(uintptr_t low, size_t size)
{
    extents.low[low >> ZONE_BITS] = low;
    extents.size[low >> ZONE_BITS] = size;
}

static void note_extents(void)
{
    note_extent(space_start, colors_in_reach * PAGE_BYTES);
    for (const struct pool *pool = pools; pool < pools + POOL_COUNT; pool++)
        note_extent(pool->origin, pool->used * pool->slot_size);
}

static inline void spare(uintptr_t address)
{
    size_t offset = address - space_start, zone = offset >> ZONE_BITS;
    const struct pool *pool = zone ? &pools[zone - 1] : NULL;
    union record *record =
        pool ? pool_record(pool, pool_slot(pool, address)) : color_record(offset / PAGE_BYTES);
    if (record->state == BLOCK_CONDEMNED)
        record->state = BLOCK_FREED;
}

static inline void scan_word(uintptr_t word)
{
    uintptr_t address = word & POINTER_MASK;
    size_t zone = address >> ZONE_BITS;
    if (__builtin_expect(address - extents.low[zone] < extents.size[zone], 0))
        spare(address);
}

static __attribute__((noinline)) void scan_words(const uintptr_t *word, const uintptr_t *end)
{
    for (; word + LINE_WORDS <= end; word += LINE_WORDS) {
        __builtin_prefetch(word + PREFETCH_WORDS);
#pragma GCC unroll 8
        for (size_t i = 0; i < LINE_WORDS; i++)
            scan_word(word[i]);
    }
    for (; word < end; word++)
        scan_word(*word);
}

size_t scan_allow(size_t bytes)
{
    size_t before = scan.bytes;
    scan.bytes = 0;
    scan.limit = bytes;
    return before;
}

bool scan_is_spent(void)
{
    return scan.bytes >= scan.limit;
}

bool scan_range(uintptr_t low, uintptr_t high)
{
    scan.bytes += high - low;
    scan.low = low;
    scan.high = scan_is_spent() ? low : high;
    scan.has_faulted = false;
    __builtin_setjmp(scan.escape);
    scan_words((const uintptr_t *)scan.low, (const uintptr_t *)scan.high);
    scan.high = 0;
    return !scan.has_faulted;
}

void scan_recover(uintptr_t address, const ucontext_t *interrupted)
{
    if (address < scan.low || address >= scan.high)
        return;
    scan.low = align_up(address + 1, PAGE_BYTES);
    scan.has_faulted = true;
    sys_mask_signals(SIG_SETMASK, interrupted->uc_sigmask.__val[0]);
    __builtin_longjmp(scan.escape, 1);
}

static bool nothing_is_swapped(void)
{
    struct sysinfo system = {0};
    return sys(sysinfo, &system) == 0 && system.freeswap == system.totalswap;
}

/* mincore is the faster, but takes a page that is swapped out for one that was never used. */
void scan_begin(void)
{
    note_extents();
    /* systemd's @system-service lacks mincore. */
    scan.trusts_residence = !session->has_foreign_filter && nothing_is_swapped();
    scan.pagemap = scan.trusts_residence ? -1 : sys_open(PAGEMAP_PATH, O_RDONLY);
}

bool scan_end(void)
{
    if (scan.pagemap >= 0)
        sys(close, scan.pagemap);
    return !scan.trusts_residence || nothing_is_swapped();
}

static bool ask_pagemap(uintptr_t low, size_t count)
{
    static uint64_t entries[PAGEMAP_BATCH];
    for (size_t done = 0; done < count; done += PAGEMAP_BATCH) {
        if (sys(pread64, scan.pagemap, entries, sizeof entries,
                (low / PAGE_BYTES + done) * sizeof *entries) != sizeof entries)
            return false;
        for (size_t i = 0; i < PAGEMAP_BATCH; i++)
            is_touched[done + i] = (entries[i] & PAGEMAP_PRESENT_OR_SWAPPED) != 0;
    }
    return true;
}

/* Where nothing says which pages were used, this at least saves a fault on each reserved one. */
static void ask_each_page(uintptr_t low, size_t count)
{
    for (size_t page = 0; page < count; page++)
        is_touched[page] =
            count < FEWEST_PAGES_TO_ASK || memory_is_readable(low + page * PAGE_BYTES);
}

static void scan_batch(uintptr_t low, size_t count)
{
    bool is_known = count >= FEWEST_PAGES_TO_ASK &&
                    (scan.trusts_residence ? sys(mincore, low, count * PAGE_BYTES, is_touched) == 0
                                           : ask_pagemap(low, count));
    if (!is_known)
        ask_each_page(low, count);
    for (size_t page = 0; page < count; page++) {
        while (page + 8 < count && !*(const loose_word *)&is_touched[page])
            page += 8;
        size_t first = page;
        while (page < count && (is_touched[page] & 1))
            page++;
        if (page > first)
            scan_range(low + first * PAGE_BYTES, low + page * PAGE_BYTES);
    }
}

void scan_touched(uintptr_t low, uintptr_t high)
{
    for (; low < high && !scan_is_spent(); low += BATCH_PAGES * PAGE_BYTES)
        scan_batch(low, least((high - low) / PAGE_BYTES, BATCH_PAGES));
}

void scan_slots(const struct pool *pool, uintptr_t low, uintptr_t high)
{
    size_t end = low < high ? least(pool_slot(pool, high - 1) + 1, pool->used) : 0;
    for (size_t slot = pool_slot(pool, low); slot < end && !scan_is_spent(); slot++) {
        uintptr_t from = greatest(low, pool_address(pool, slot));
        while (slot < end && pool_record(pool, slot)->state == BLOCK_LIVE)
            slot++;
        uintptr_t to = least(high, pool_address(pool, slot));
        if (from < to && pool->is_paged)
            scan_touched(from, to);
        else if (from < to)
            scan_range(from, to);
    }
}
