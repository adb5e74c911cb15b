#include "rtld/keys/ranges.h"

#include "rtld/core/lock.h"
#include "rtld/core/set_aside.h"

static struct page_range *rows; /* Sorted. */
static size_t count;

static size_t index_from(uint64_t page)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (rows[middle].end <= page)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct page_range *range_from(uintptr_t address)
{
    size_t index = index_from(address / PAGE_BYTES);
    return index < count ? &rows[index] : NULL;
}

const struct page_range *range_after(const struct page_range *range)
{
    return range + 1 < rows + count ? range + 1 : NULL;
}

const struct page_range *range_at(uintptr_t address)
{
    const struct page_range *range = range_from(address);
    return range && range_low(range) <= address ? range : NULL;
}

uint32_t range_region_locked(uintptr_t address)
{
    const struct page_range *range = range_at(address);
    return range ? __atomic_load_n(&range->region, __ATOMIC_RELAXED) : NO_REGION;
}

uint32_t range_region_at(uintptr_t address)
{
    uint64_t start = keys_begin_reading();
    uint32_t region = range_region_locked(address);
    if (keys_read_whole(start))
        return region;
    uint64_t mask = keys_lock();
    region = range_region_locked(address);
    keys_unlock(mask);
    return region;
}

static void insert(size_t index, struct page_range range)
{
    static struct growing_table table;
    rows = table_make_room(&table, (count + 1) * sizeof *rows, "protected mapping");
    for (size_t i = __atomic_fetch_add(&count, 1, __ATOMIC_RELEASE); i > index; i--)
        rows[i] = rows[i - 1];
    rows[index] = range;
}

static void erase(size_t from, size_t to)
{
    if (from == to)
        return;
    while (to < count)
        rows[from++] = rows[to++];
    count = from;
}

/* Returns the index of the first row that starts at or after the page. */
static size_t split_at(uint64_t page)
{
    size_t index = index_from(page);
    if (index == count || rows[index].first >= page)
        return index;
    insert(index, rows[index]);
    rows[index].end = rows[index + 1].first = page;
    return index + 1;
}

static size_t clear(uint64_t first, uint64_t end)
{
    size_t index = split_at(first);
    erase(index, split_at(end));
    return index;
}

static void join_with_next(size_t index)
{
    struct page_range *row = &rows[index];
    if (index + 1 < count && row->end == row[1].first && row->region == row[1].region &&
        row->protection == row[1].protection) {
        row->end = row[1].end;
        erase(index + 1, index + 2);
    }
}

void ranges_put(uintptr_t low, uintptr_t high, uint32_t region, int protection)
{
    struct page_range range = {low / PAGE_BYTES, align_up(high, PAGE_BYTES) / PAGE_BYTES, region,
                               protection};
    if (range.first >= range.end)
        return;
    size_t index = clear(range.first, range.end);
    insert(index, range);
    join_with_next(index);
    if (index)
        join_with_next(index - 1);
}

void ranges_remove(uintptr_t low, uintptr_t high)
{
    if (low < high)
        clear(low / PAGE_BYTES, align_up(high, PAGE_BYTES) / PAGE_BYTES);
}

void ranges_describe(struct debug_keys *keys)
{
    keys->ranges = (uintptr_t)&rows;
    keys->range_count = (uintptr_t)&count;
}
