/* Makes boot images: the on-target loader, and its bundle (formats/purecap/bundle.h). */
#ifndef BOOT_PACK_H
#define BOOT_PACK_H

#include "policy/table.h"
#include "tools/lib/boot/libraries.h"

struct image {
    char *bytes;
    size_t size;
};

struct packing {
    elf_objects objects;
    const struct policy_table *policy; /* May be NULL. */
    char *const *arguments;            /* They end with NULL. */
    uint32_t flags;
};

/* These end the process with a message if they fail. */
uint32_t heap_flags(const char *kind);
const struct policy_table *policy_of_files(const char *const *paths, size_t count);
struct image image_read(const char *path);
struct image image_pack(const struct packing *packing);

char *loader_path(const Elf64_Ehdr *program);

/* An ELF image, with one more segment to load. */
struct image image_with_segment(struct image image, uint64_t address, struct image contents);

#endif
