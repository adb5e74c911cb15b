#include "rtld/heap/roots.h"

#include <linux/limits.h>

#include "rtld/blocks/pool.h"
#include "rtld/core/process.h"
#include "rtld/heap/scan.h"

/* Above any usual vm.mmap_min_addr. */
#define LOWEST_PAGES_BYTES (1UL << 20)

static const char *skip_field(const char *text)
{
    while (*text && *text != ' ')
        text++;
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

/*
 * What is not a root, in or around a mapping. The runtime's variables and tables point at blocks
 * without keeping them in use. A zone of the heap may also hold mappings of the program's.
 */
static struct range own_memory(uintptr_t low, bool is_shared)
{
    size_t zone = (low - space_start) >> ZONE_BITS;
    if (zone - 1 < POOL_COUNT)
        return (struct range){pools[zone - 1].low, pools[zone - 1].high};
    if (zone == POOL_COUNT + 1 || (zone == 0 && is_shared))
        return (struct range){low, UINTPTR_MAX};
    return (struct range){(uintptr_t)&__ehdr_start, align_up((uintptr_t)_end, PAGE_BYTES)};
}

static size_t scan_around(struct range own, uintptr_t low, uintptr_t high)
{
    return scan_touched(low, least(high, own.low)) +
           scan_touched(low > own.high ? low : own.high, high);
}

static size_t scan_line(const char *line)
{
    const char *rest = line;
    uintptr_t low = text_take_hexadecimal(&rest);
    rest++;
    uintptr_t high = text_take_hexadecimal(&rest);
    const char *fields = rest + 1;
    return may_hold_pointers(fields) ? scan_around(own_memory(low, fields[3] == 's'), low, high)
                                     : 0;
}

/* A mapping that is neither private nor shared is invalid, but the kernel looks for overlap first.
 */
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
    if (low == high || (size <= ZONE_BYTES && own.low <= low && high <= own.high))
        return 0;
    long answer = size <= ZONE_BYTES ? sys(msync, low, high - low, MS_ASYNC) : -ENOMEM;
    if (answer == 0)
        return (long)scan_around(own, low, high);
    if (answer != -ENOMEM)
        return answer;
    /* EAGAIN comes after the look for overlap too. The lowest pages may not even be asked for. */
    answer = size > PAGE_BYTES ? probe(low, high) : -EINVAL;
    if (answer == -EINVAL || answer == -EAGAIN)
        return 0;
    if (answer != -EEXIST && !((answer == -EPERM || answer == -EACCES) && low < LOWEST_PAGES_BYTES))
        return answer;
    long first = scan_unlisted(low, size / 2);
    long second = first < 0 ? 0 : scan_unlisted(low + size / 2, size / 2);
    return second < 0 ? second : first + second;
}

long roots_scan(void)
{
    /* The start of a name is enough. */
    static char text[PATH_MAX], line[128];
    int fd = sys_open(MAPS_PATH, O_RDONLY);
    uintptr_t own = (uintptr_t)&__ehdr_start;
    if (fd < 0)
        return probe(own, own + PAGE_BYTES) == -EEXIST ? scan_unlisted(0, 1UL << ADDRESS_BITS) : fd;
    size_t bytes = 0, used = 0;
    long length;
    while ((length = sys(read, fd, text, sizeof text)) > 0) {
        for (long i = 0; i < length; i++) {
            if (text[i] == '\n') {
                line[used] = '\0';
                bytes += scan_line(line);
                used = 0;
            } else if (used < sizeof line - 1) {
                line[used++] = text[i];
            }
        }
    }
    sys(close, fd);
    return length < 0 ? length : (long)bytes;
}
