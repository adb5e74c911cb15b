#include "rtld/heap/roots.h"

#include <linux/limits.h>

#include "rtld/blocks/pool.h"
#include "rtld/core/process.h"
#include "rtld/heap/scan.h"
#include "rtld/heap/written.h"

/* Above any usual vm.mmap_min_addr. */
#define LOWEST_PAGES_BYTES (1UL << 20)

static const char *skip_field(const char *text)
{
    text = text_find(text, " ");
    while (*text == ' ')
        text++;
    return text;
}

/* `fields` are a mapping's rights, offset, device, inode and name. */
static bool may_hold_pointers(const char *fields)
{
    const char *name = skip_field(skip_field(skip_field(skip_field(fields))));
    if (fields[0] != 'r')
        return false;
    /* A shared file may be a device, or far larger than memory. */
    if (fields[3] == 's')
        return fields[1] == 'w' && (text_after(name, "/dev/zero") || text_after(name, "/memfd:") ||
                                    text_after(name, "[anon"));
    return fields[1] == 'w' || !*name || text_after(name, "[anon");
}

static const struct pool *pool_around(uintptr_t address)
{
    size_t zone = (address - space_start) >> ZONE_BITS;
    return zone - 1 < POOL_COUNT ? &pools[zone - 1] : NULL;
}

/*
 * What is not read page by page, in or around a mapping. The runtime's variables and tables point
 * at blocks without keeping them in use. A zone of the heap may also hold the program's mappings.
 */
static struct range own_memory(uintptr_t low, bool is_shared)
{
    size_t zone = (low - space_start) >> ZONE_BITS;
    const struct pool *pool = pool_around(low);
    if (pool)
        return (struct range){pool->low, pool->high};
    if (zone == POOL_COUNT + 1 || (zone == 0 && is_shared))
        return (struct range){low, UINTPTR_MAX};
    return (struct range){(uintptr_t)&__ehdr_start, align_up((uintptr_t)_end, PAGE_BYTES)};
}

static void scan_around(struct range own, uintptr_t low, uintptr_t high)
{
    const struct pool *pool = pool_around(low);
    if (pool)
        scan_slots(pool, greatest(low, pool->origin), least(high, pool->high));
    scan_touched(low, least(high, own.low));
    scan_touched(greatest(low, own.high), high);
}

/* Memory with an inode can be changed through another mapping, where no write would be noted. */
static bool watch(struct range own, uintptr_t low, uintptr_t high, const char *fields)
{
    own.high = pool_around(low) ? pool_around(low)->origin : own.high;
    return fields[3] == 'p' && *skip_field(skip_field(skip_field(fields))) == '0' &&
           (high <= own.low || own.high <= low) && written_watch(low, high);
}

static void scan_line(const char *line)
{
    const char *rest = line;
    uintptr_t low = text_take_number(&rest, 16);
    rest++;
    uintptr_t high = text_take_number(&rest, 16);
    const char *fields = rest + 1;
    struct range own = own_memory(low, fields[3] == 's');
    if (may_hold_pointers(fields) && !(watch(own, low, high, fields) && written_scan(low, high)))
        scan_around(own, low, high);
}

/* A mapping that is neither private nor shared is invalid, but the kernel tests overlap first. */
static long probe(uintptr_t low, uintptr_t high)
{
    /* Not by sys(), which would note the failure as a shortage. */
    return SYS_MARKED(SYS_mmap, low, high - low, PROT_NONE, MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
                      0);
}

/*
 * In a sandbox there may be no list of mappings, so this halves a range until it is all mapped or
 * all free. It cannot tell what a mapping is, and so reads code and shared files too.
 */
static long scan_unlisted(uintptr_t low, size_t size) // NOLINT(misc-no-recursion): 35 deep at most
{
    uintptr_t high = least(low + size, (1UL << ADDRESS_BITS) - PAGE_BYTES);
    struct range own = own_memory(low, true);
    long answer = size > ZONE_BYTES ? -ENOMEM
                  : low == high || (own.low <= low && high <= own.high)
                      ? 0
                      : sys(msync, low, high - low, MS_ASYNC);
    if (answer == 0)
        scan_around(own, low, high);
    if (answer != -ENOMEM)
        return answer;
    /* EAGAIN comes after the look for overlap too. The lowest pages may not even be asked for. */
    answer = size > PAGE_BYTES ? probe(low, high) : -EINVAL;
    if (answer == -EINVAL || answer == -EAGAIN)
        return 0;
    if (answer != -EEXIST && !((answer == -EPERM || answer == -EACCES) && low < LOWEST_PAGES_BYTES))
        return answer;
    return scan_unlisted(low, size / 2) ?: scan_unlisted(low + size / 2, size / 2);
}

long roots_scan(void)
{
    /* The start of a name is enough. */
    static char text[PATH_MAX], line[128];
    int fd = sys_open(MAPS_PATH, O_RDONLY);
    uintptr_t own = (uintptr_t)&__ehdr_start;
    if (fd < 0)
        return probe(own, own + PAGE_BYTES) == -EEXIST ? scan_unlisted(0, 1UL << ADDRESS_BITS) : fd;
    size_t used = 0;
    long length;
    while ((length = sys(read, fd, text, sizeof text)) > 0) {
        for (long i = 0; i < length; i++) {
            if (text[i] == '\n') {
                line[used] = '\0';
                scan_line(line);
                used = 0;
            } else if (used < sizeof line - 1) {
                line[used++] = text[i];
            }
        }
    }
    sys(close, fd);
    return length;
}
