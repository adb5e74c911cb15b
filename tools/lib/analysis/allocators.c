#include "tools/lib/analysis/allocators.h"

#include <fnmatch.h>
#include <string.h>

static const char *const defined[] = {"mallocx",   "je_mallocx", "_rjem_mallocx",
                                      "tc_malloc", "mi_malloc",  NULL};

// clang-format off
static const char *const imported[] = {
    "mi_heap_*", "mi_*_aligned_at", "mi_aligned_offset_*", "mi_arena_*", "mi_reserve_*os_*",
    "mi_manage_os_*", "mi_check_owned", "mi_is_in_heap_region", "mi_process_info",
    "mi_register_deferred_free", "mi_option_get_clamp", "mi_*dupenv_s", "mi_wcsdup", "mi_mbsdup",
    "_ZN*15MallocExtension*", "MallocExtension_Verify*", "MallocExtension_MallocMemoryStats",
    "MallocHook_*", "_ZN10MallocHook*", "HeapProfiler[SD]*", "GetHeapProfile",
    "IsHeapProfilerRunning", "_ZN*15HeapLeakChecker*", "tc_set_new_mode", "tc_mallinfo*", NULL};
// clang-format on

const char *allocators_foreign_function(const struct elf_object *object)
{
    list_each (symbol, &object->dynamic_symbols) {
        /* A program is ready to do without a weak import. */
        if (!symbol->defined && symbol->weak)
            continue;
        for (const char *const *glob = symbol->defined ? defined : imported; *glob; glob++)
            if (**glob == *symbol->name && fnmatch(*glob, symbol->name, 0) == 0)
                return symbol->name;
    }
    return "";
}

bool allocators_change_new(const struct elf_object *object)
{
    static const char *const replaced[] = {"_Zn[wa]m",       "_Zn[wa]mSt*",   "_Zd[la]Pv",
                                           "_Zd[la]Pv[mR]*", "_Zd[la]PvSt*",  "malloc",
                                           "free",           "aligned_alloc", NULL};
    bool is_libc = strcmp(object->soname, "libc.so.6") == 0;
    list_each (symbol, &object->dynamic_symbols) {
        if (!symbol->defined && strcmp(symbol->name, "_ZSt15set_new_handlerPFvvE") == 0)
            return true;
        for (const char *const *glob = replaced; symbol->defined && !is_libc && *glob; glob++)
            if (strncmp(*glob, symbol->name, 3) == 0 && fnmatch(*glob, symbol->name, 0) == 0)
                return true;
    }
    return false;
}
