#include "tools/cheritree/process/target.h"

#include <limits.h>
#include <string.h>

#include "base/sys.h"
#include "base/text.h"
#include "policy/files/memory.h"

const struct mapping *target_mapping_from(const struct target *target, uint64_t address)
{
    return first_ending_after(&target->mappings, address);
}

const struct mapping *target_mapping_at(const struct target *target, uint64_t address)
{
    return range_at(&target->mappings, address);
}

size_t target_read_some(const struct target *target, uint64_t address, void *buffer, size_t size)
{
    size_t missing = 0;
    for (size_t done = 0; done < size;) {
        size_t count = target->read(target, address + done, (char *)buffer + done, size - done);
        if (!count) {
            count = PAGE_BYTES - (address + done) % PAGE_BYTES;
            count = count < size - done ? count : size - done;
            memset((char *)buffer + done, 0, count);
            missing += count;
        }
        done += count;
    }
    return missing;
}

void target_read(const struct target *target, uint64_t address, void *buffer, size_t size)
{
    if (!target_read_some(target, address, buffer, size))
        return;
    const struct mapping *mapping = target_mapping_at(target, address);
    if (target->core && mapping && *mapping->path)
        refuse("%s: it refers to %s, which is gone or has changed; with 0x37 in "
               "/proc/self/coredump_filter a core file holds all that is needed",
               target->name, mapping->path);
    refuse("%s: the runtime's records at 0x%lx cannot be read: they are damaged or missing",
           target->name, address);
}

uint64_t target_word(const struct target *target, uint64_t address)
{
    uint64_t word;
    target_read(target, address, &word, sizeof word);
    return word;
}

char *target_text(const struct target *target, uint64_t address)
{
    char text[PATH_MAX];
    target_read(target, address, text, 1);
    target_read_some(target, address, text, sizeof text);
    return policy_format("%.*s", (int)sizeof text, text);
}
