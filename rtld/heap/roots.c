#include "rtld/heap/roots.h"

#include <linux/limits.h>

#include "base/text.h"
#include "rtld/heap/scan.h"
#include "rtld/heap/space.h"

extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char _end[] __attribute__((visibility("hidden")));

static uintptr_t take_hexadecimal(const char **text)
{
    uintptr_t value = 0;
    for (; **text != '-' && **text != ' '; ++*text)
        value = value * 16 + (uintptr_t)(**text <= '9' ? **text - '0' : **text - 'a' + 10);
    ++*text;
    return value;
}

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
    uintptr_t own_low = (uintptr_t)__ehdr_start, own_high = align_up((uintptr_t)_end, PAGE_BYTES);
    if (low - space_start < SPACE_BYTES)
        return 0;
    if (high <= own_low || low >= own_high)
        return scan_touched(low, high);
    return scan_touched(low, own_low) + scan_touched(own_high, high);
}

static size_t scan_line(const char *line)
{
    uintptr_t low = take_hexadecimal(&line), high = take_hexadecimal(&line);
    return may_hold_pointers(line) ? scan_mapping(low, high) : 0;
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
