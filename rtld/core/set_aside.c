#include "rtld/core/set_aside.h"

#include "base/hash.h"
#include "machine.h"
#include "rtld/core/memory.h"
#include "rtld/core/process.h"
#include "rtld/core/shortage.h"

#define MOST_TABLE_BYTES (1UL << 30)
/* Not a power of two, or the tables' first rows would keep one another out of the cache. */
#define TABLE_DISTANCE (MOST_TABLE_BYTES + 21 * PAGE_BYTES)
#define TABLE_STEP_BYTES (64 * 1024UL)
#define RANDOM_ZONE_BITS 4
#define RANDOM_PAGE_BITS 25

/* Drawn from the runtime's own address, so it is random just when the kernel's layout is. */
static size_t random_bits(unsigned count)
{
    return hash_slot((uintptr_t)&__ehdr_start, count);
}

uintptr_t set_aside_start(void)
{
    return align_down(LOWEST_PROGRAM_BASE, ZONE_BYTES) - SET_ASIDE_BYTES -
           random_bits(RANDOM_ZONE_BITS) * ZONE_BYTES;
}

long set_aside_map(uintptr_t start, size_t size, int flags)
{
    long result = sys_map_trusted(start, size, flags | MAP_FIXED_NOREPLACE);
    return result < 0 ? result : 0;
}

void *table_grow(struct growing_table *table, size_t size)
{
    static size_t taken;
    if (size <= table->size)
        return (void *)table->start;
    if (!table->start)
        table->start = set_aside_start() + SET_ASIDE_BYTES - ZONE_BYTES +
                       random_bits(RANDOM_PAGE_BITS) * PAGE_BYTES +
                       __atomic_fetch_add(&taken, TABLE_DISTANCE, __ATOMIC_RELAXED);
    size = align_up(size, TABLE_STEP_BYTES);
    if (size > MOST_TABLE_BYTES || set_aside_map(table->start + table->size, size - table->size,
                                                 MAP_PRIVATE | MAP_NORESERVE) != 0)
        return NULL;
    __atomic_store_n(&table->size, size, __ATOMIC_RELEASE);
    return (void *)table->start;
}

void *table_make_room(struct growing_table *table, size_t size, const char *item)
{
    void *start = table_grow(table, size);
    if (!start)
        refuse("cannot keep track of another %s: %s", item, shortage_cause());
    return start;
}
