/* The separate file in which a stripped object's symbols are kept. */
#ifndef ANALYSIS_DEBUG_FILE_H
#define ANALYSIS_DEBUG_FILE_H

#include <libelf.h>

/* Looks by build id and by debug link. NULL unless one is there with the object's build id. */
Elf *debug_file_open(Elf *object, const char *path);

#endif
