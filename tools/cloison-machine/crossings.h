/* Turns the loader's records of crossings into the files of --stats and --trace. */
#ifndef MACHINE_TOOL_CROSSINGS_H
#define MACHINE_TOOL_CROSSINGS_H

#include <stdio.h>

/* `stats` may be NULL, and `trace` -1. Closing the stream that is returned writes the report. */
FILE *crossings_open(const char *stats, int trace);

#endif
