/* The reports. They read a finished snapshot, whatever its source. */
#ifndef CHERITREE_REPORT_H
#define CHERITREE_REPORT_H

#include <stdio.h>

#include "tools/cheritree/options.h"

#define REPORT_VERSION 1

/* Refuses files that cannot be written, before any work is done. */
void report_check_files(const struct options *options);
/* Both return false over a budget. The summary is malloc'd, and for the caller to print. */
bool report_snapshot(const struct snapshot *snapshot, const struct options *options,
                     char **summary);
bool report_diff(const struct options *options);

/* A budget limits the totals themselves, or their growth if there is a `before`. */
bool budgets_hold(const struct options *options, const struct totals *before, struct totals now);

/* A --why and its answer. */
#define NO_PLACE UINT32_MAX
struct question {
    const char *target;
    uint32_t nearest, nearest_writable;
};

struct report {
    const struct snapshot *snapshot;
    LIST(struct question) questions;
};

/* Refuses a target that names no compartment, symbol or address. */
struct question why_ask(const struct snapshot *snapshot, const char *target);
void why_print(FILE *file, const struct snapshot *snapshot, const struct question *question);

typedef LIST(uint32_t) place_list;
/* From the root to the place. */
place_list path_to(const struct snapshot *snapshot, uint32_t place);

void write_summary(FILE *file, const struct report *report);
void write_json(FILE *file, const struct report *report);
void write_svg(FILE *file, const struct report *report);
void write_html(FILE *file, const struct report *report);

/* "exact" or "conservative" */
const char *exactness(const struct snapshot *snapshot);
/* The owners that the compartment reaches: itself, and then the others from the largest. */
typedef LIST(uint16_t) owner_list;
owner_list owners_reached(const struct snapshot *snapshot);

#endif
