#include "tools/cloison/profiler.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

static FILE *open_fact(long pid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/%s", pid, name);
    return fopen(path, "re");
}

static bool is_dwarf_profiler(long pid)
{
    FILE *words = open_fact(pid, "cmdline");
    char *word = NULL;
    size_t size;
    bool is_perf = words && getdelim(&word, &size, '\0', words) > 0 &&
                   text_after(text_file_name(word), "perf");
    bool uses_dwarf = false;
    for (bool is_value = false;
         is_perf && getdelim(&word, &size, '\0', words) > 0 && strcmp(word, "--") != 0;
         is_value = strcmp(word, "--call-graph") == 0)
        uses_dwarf |= text_after(word, is_value ? "dwarf" : "--call-graph=dwarf") != NULL;
    free(word);
    if (words)
        fclose(words);
    return uses_dwarf;
}

static long parent_of(long pid)
{
    FILE *status = open_fact(pid, "status");
    long parent = 0;
    for (char line[LINE_MAX]; status && !parent && fgets(line, sizeof line, status);)
        parent = text_after(line, "PPid:") ? strtol(line + strlen("PPid:"), NULL, 10) : 0;
    if (status)
        fclose(status);
    return parent;
}

bool is_under_dwarf_profiler(void)
{
    /* perf sets this for whatever it starts, so any other start is spared the search. */
    for (long pid = getenv("PERF_BUILDID_DIR") ? getppid() : 0; pid; pid = parent_of(pid))
        if (is_dwarf_profiler(pid))
            return true;
    return false;
}
