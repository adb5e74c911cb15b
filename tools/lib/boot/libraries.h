/* Finds the libraries of a pure-capability program. The target has no files, so the host does. */
#ifndef BOOT_LIBRARIES_H
#define BOOT_LIBRARIES_H

#include "tools/lib/analysis/object.h"

typedef LIST(struct elf_object) elf_objects;

bool is_pure_capability_file(const char *path);
bool same_file(const char *one, const char *other);

/* The installed folder of a target's loader and C library. */
char *target_folder(const Elf64_Ehdr *header);

/* The program, then its libraries breadth first. Ends the process if one is missing or damaged. */
elf_objects read_pure_capability_objects(const char *program);

#endif
