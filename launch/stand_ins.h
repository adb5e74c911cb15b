/* The libraries (rtld/allocators/) that replace other allocators when a protected heap is on. */
#ifndef LAUNCH_STAND_INS_H
#define LAUNCH_STAND_INS_H

#include "base/sys.h"

/* Within the installation. */
#define STAND_INS_PATH "/lib/cloison/allocators/"

/* The stand-in's file name for a library's name or path, or NULL. */
static inline const char *stand_in_for(const char *library)
{
    const char *name = text_file_name(library);
    if (text_after(name, "libtcmalloc.so") || text_after(name, "libtcmalloc_minimal.so"))
        return "libtcmalloc_minimal.so.4";
    if (text_after(name, "libmimalloc.so"))
        return "libmimalloc.so.2";
    return text_after(name, "libjemalloc.so") ? "libjemalloc.so.2" : NULL;
}

#endif
