#ifndef CLOISON_PROFILER_H
#define CLOISON_PROFILER_H

#include <stdbool.h>

/* Whether this process descends from a `perf record` that unwinds with DWARF. */
bool is_under_dwarf_profiler(void);

#endif
