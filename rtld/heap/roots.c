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

/* The runtime's own variables point at blocks without keeping them in use. */
static size_t scan_mapping(uintptr_t low, uintptr_t high)
{
    uintptr_t own_low = (uintptr_t)&__ehdr_start, own_high = align_up((uintptr_t)_end, PAGE_BYTES);
    if (low - space_start < SPACE_BYTES)
        return 0;
    if (high <= own_low || low >= own_high)
        return scan_touched(low, high);
    return scan_touched(low, own_low) + scan_touched(own_high, high);
}

static size_t scan_line(const char *line)
{
    const char *rest = line;
    uintptr_t low = text_take_hexadecimal(&rest);
    rest++;
    uintptr_t high = text_take_hexadecimal(&rest);
    return may_hold_pointers(rest + 1) ? scan_mapping(low, high) : 0;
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
