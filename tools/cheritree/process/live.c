/* A living process, through /proc. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/sys.h"
#include "base/text.h"
#include "policy/files/memory.h"
#include "tools/cheritree/process/target.h"

/* In /proc/ID/pagemap: the page is present, or swapped out. */
#define PAGE_HAS_CONTENTS (3ULL << 62)
#define PAGES_AT_ONCE 256

static int open_in_proc(int id, const char *name)
{
    char path[PATH_MAX];
    text_format(path, sizeof path, "/proc/%d/%s", id, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

FILE *target_listing(int id, const char *name)
{
    int fd = open_in_proc(id, name);
    return fd < 0 ? NULL : policy_checked(fdopen(fd, "r"));
}

int target_status(int id, const char *field)
{
    FILE *status = target_listing(id, "status");
    char line[256];
    int value = 0;
    while (status && fgets(line, sizeof line, status))
        if (text_after(line, field))
            value = (int)strtol(text_after(line, field), NULL, 10);
    if (status)
        fclose(status);
    return value;
}

static size_t read_memory(const struct target *target, uint64_t address, void *buffer, size_t size)
{
    ssize_t count = pread(target->memory, buffer, size, (off_t)address);
    if (count == 0)
        refuse("%s: it ended while it was being read", target->name);
    return count > 0 ? (size_t)count : 0;
}

static void add_mapping(struct target *target, const char *line)
{
    struct mapping mapping = {0};
    char rights[5];
    int path_at = 0;
    if (sscanf(line, "%lx-%lx %4s %lx %*s %*u %n", &mapping.start, &mapping.end, rights,
               &mapping.offset, &path_at) != 4 ||
        mapping.start >> ADDRESS_BITS)
        return;
    mapping.permissions = (rights[0] == 'r' ? MAY_READ : 0) | (rights[1] == 'w' ? MAY_WRITE : 0) |
                          (rights[2] == 'x' ? MAY_EXECUTE : 0);
    mapping.is_shared = rights[3] == 's';
    /* Names such as [stack] are not in a core file, so nothing relies on them. */
    const char *path = line[path_at] == '/' ? line + path_at : "";
    mapping.path = policy_format("%.*s", (int)strcspn(path, "\n"), path);
    for (char *newline; (newline = strstr(mapping.path, "\\012"));) {
        memmove(newline + 1, newline + 4, strlen(newline + 4) + 1);
        *newline = '\n';
    }
    list_add(&target->mappings, mapping);
}

bool target_open_live(struct target *target, int id, int memory)
{
    *target = (struct target){.id = id, .read = read_memory};
    target->memory = memory ? memory : open_in_proc(id, "mem");
    FILE *maps = target->memory < 0 ? NULL : target_listing(id, "maps");
    if (!maps)
        return false;
    target->name = policy_format("process %d", target_status(id, "Tgid:"));
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, maps) > 0;)
        add_mapping(target, line);
    free(line);
    fclose(maps);
    return true;
}

void target_close_live(struct target *target)
{
    list_each (mapping, &target->mappings)
        free(mapping->path);
    free(target->mappings.items);
    free(target->tasks.items);
    free(target->name);
    close(target->memory);
}

bool target_is_blank(const struct target *target, uint64_t address, size_t size)
{
    const struct mapping *mapping = target_mapping_at(target, address);
    if (target->core || !mapping || *mapping->path || address + size > mapping->end)
        return false;
    uint64_t pages[PAGES_AT_ONCE], first = address / PAGE_BYTES, flags = 0;
    size_t count = align_up(address + size, PAGE_BYTES) / PAGE_BYTES - first;
    int fd = count <= PAGES_AT_ONCE ? open_in_proc(target->id, "pagemap") : -1;
    if (fd < 0)
        return false;
    size_t bytes = count * sizeof *pages;
    bool is_known = pread(fd, pages, bytes, (off_t)(first * sizeof *pages)) == (ssize_t)bytes;
    close(fd);
    for (size_t i = 0; is_known && i < count; i++)
        flags |= pages[i];
    return is_known && !(flags & PAGE_HAS_CONTENTS);
}

struct mapping_details *target_details(const struct target *target)
{
    struct mapping_details *all = allocate_zeroed(target->mappings.count * sizeof *all);
    if (target->core)
        return all;
    FILE *listing = target_listing(target->id, "smaps");
    if (!listing)
        refuse("%s: cannot read its smaps file: %s", target->name, strerror(errno));
    struct mapping_details *details = NULL;
    char *line = NULL, *end;
    for (size_t capacity = 0; getline(&line, &capacity, listing) > 0;) {
        uint64_t start = strtoull(line, &end, 16);
        const char *key = text_after(line, "ProtectionKey:");
        const char *size = text_after(line, "Rss:")               ?:
                           text_after(line, "Swap:")              ?:
                           text_after(line, "Private_Hugetlb:");
        if (*end == '-') {
            const struct mapping *mapping = target_mapping_at(target, start);
            details = mapping ? &all[mapping - target->mappings.items] : NULL;
        } else if (details && key) {
            details->key = (uint8_t)strtol(key, NULL, 10);
        } else if (details && size) {
            details->has_contents |= strtol(size, NULL, 10) > 0;
        }
    }
    free(line);
    fclose(listing);
    return all;
}

static span_list touched_pages(const struct target *target, const struct mapping *mapping)
{
    static uint64_t pages[1 << 16];
    span_list touched = {0};
    int fd = open_in_proc(target->id, "pagemap");
    for (uint64_t at = mapping->start; at < mapping->end;) {
        size_t count = (mapping->end - at) / PAGE_BYTES;
        ssize_t bytes =
            pread(fd, pages, (count < COUNT_OF(pages) ? count : COUNT_OF(pages)) * sizeof *pages,
                  (off_t)(at / PAGE_BYTES * sizeof *pages));
        if (bytes <= 0)
            refuse("%s: cannot read its pagemap file: %s", target->name, strerror(errno));
        for (size_t i = 0; i < (size_t)bytes / sizeof *pages; i++, at += PAGE_BYTES)
            if (pages[i] & PAGE_HAS_CONTENTS)
                spans_append(&touched, (struct span){.start = at, .end = at + PAGE_BYTES});
    }
    close(fd);
    return touched;
}

/*
 * A file's pages have contents whether or not the process has touched them. But the inaccessible
 * gaps that the loader leaves in an object would only show its constants again.
 */
span_list target_filled(const struct target *target, const struct mapping *mapping,
                        const struct mapping_details *details)
{
    span_list filled = {0};
    if (*mapping->path && (mapping->permissions || mapping->is_shared))
        list_add(&filled, {.start = mapping->start, .end = mapping->end});
    else if (target->core)
        filled = target_stored(target, mapping);
    else if (details->has_contents)
        filled = touched_pages(target, mapping);
    return filled;
}

int target_open_file(const struct target *target, const struct mapping *mapping)
{
    /* The kernel may still have a file that was replaced, but shows it only to root. */
    char name[PATH_MAX];
    text_format(name, sizeof name, "map_files/%lx-%lx", mapping->start, mapping->end);
    int fd = target->core ? -1 : open_in_proc(target->id, name);
    if (fd >= 0)
        return fd;
    const char *deleted = strstr(mapping->path, DELETED_SUFFIX);
    int length = (int)(deleted ? (size_t)(deleted - mapping->path) : strlen(mapping->path));
    text_format(name, sizeof name, "%s%.*s", target->core ? "" : "root", length, mapping->path);
    return target->core ? open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                        : open_in_proc(target->id, name);
}
