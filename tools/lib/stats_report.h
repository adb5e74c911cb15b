/* The --stats report. */
#ifndef TOOLS_STATS_REPORT_H
#define TOOLS_STATS_REPORT_H

#include <linux/limits.h>
#include <stdbool.h>
#include <stddef.h>

#include "formats/counters.h"

struct report {
    char path[PATH_MAX];
    int stream; /* Open if the path is a device or a pipe, which cannot be replaced; else -1. */
};

/* Puts the process id for each %p, and refuses if the file cannot be written. */
void report_open(struct report *report, const char *pattern, const char *pid);

/* A file is replaced whole or not at all. Sets errno on failure. */
bool report_write(const struct report *report, const struct counters *counters);
bool report_write_bytes(const struct report *report, const char *bytes, size_t size);

#endif
