#ifndef TOOLS_BUILD_ID_H
#define TOOLS_BUILD_ID_H

#include <libelf.h>

/*
 * What a policy's "builds" records: the object's build id in hexadecimal or, if it has none, a hash
 * of its loaded segments. Malloc'd.
 */
char *build_id_of(Elf *elf);

#endif
