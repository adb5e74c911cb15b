#include "rtld/heap/roots.h"

#include <linux/limits.h>

#include "rtld/blocks/pool.h"
#include "rtld/core/process.h"
#include "rtld/heap/scan.h"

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

static size_t scan_line(const char *line)
{
    const char *rest = line;
    uintptr_t low = text_take_hexadecimal(&rest);
    rest++;
    uintptr_t high = text_take_hexadecimal(&rest);
    const char *fields = rest + 1;
    if (!may_hold_pointers(fields))
        return 0;
    struct range own = own_memory(low, fields[3] == 's');
    return scan_touched(low, least(high, own.low)) +
           scan_touched(low > own.high ? low : own.high, high);
}

long roots_scan(void)
{
    /* The start of a name is enough. */
    static char text[PATH_MAX], line[128];
    int fd = sys_open(MAPS_PATH, O_RDONLY);
    if (fd < 0)
        return fd;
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
