#include "tools/lib/analysis/debug_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "policy/files/memory.h"

#define DEBUG_ROOT "/usr/lib/debug"

/* Frees the path. */
static Elf *open_if_same(char *path, const void *id, ssize_t size)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    free(path);
    if (fd < 0)
        return NULL;
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    const void *own;
    bool is_same =
        elf && dwelf_elf_gnu_build_id(elf, &own) == size && !memcmp(own, id, (size_t)size);
    if (!is_same)
        elf_end(elf);
    close(fd);
    return is_same ? elf : NULL;
}

Elf *debug_file_open(Elf *object, const char *path)
{
    const void *id;
    ssize_t size = dwelf_elf_gnu_build_id(object, &id);
    if (size < 2)
        return NULL;
    char *digits = allocate_zeroed(2 * (size_t)size + 1);
    for (ssize_t i = 0; i < size; i++)
        snprintf(digits + 2 * i, sizeof "ff", "%02x", ((const unsigned char *)id)[i]);
    Elf *found = open_if_same(
        policy_format(DEBUG_ROOT "/.build-id/%.2s/%s.debug", digits, digits + 2), id, size);
    free(digits);

    GElf_Word checksum;
    const char *link = dwelf_elf_gnu_debuglink(object, &checksum);
    char *real = link ? realpath(path, NULL) : NULL;
    const char *folder = real ? dirname(real) : NULL;
    static const char *const around[][2] = {{"", ""}, {"", "/.debug"}, {DEBUG_ROOT, ""}};
    for (size_t i = 0; folder && !found && i < sizeof around / sizeof *around; i++)
        found = open_if_same(policy_format("%s%s%s/%s", around[i][0], folder, around[i][1], link),
                             id, size);
    free(real);
    return found;
}
