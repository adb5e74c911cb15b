/* The reports. They read a finished snapshot, whatever its source. */
#ifndef CHERITREE_REPORT_H
#define CHERITREE_REPORT_H

#include <stdio.h>

#include "tools/cheritree/options.h"
#include "tools/cheritree/report/paths.h"

#define REPORT_VERSION 1

/* Refuses files that cannot be written, before any work is done. */
void report_check_files(const struct options *options);
/*
 * Both return false over a budget, and the first also if a secret can be read. The summary is
 * malloc'd, and for the caller to print.
 */
bool report_snapshot(const struct snapshot *snapshot, const struct options *options,
                     char **summary);
bool report_diff(const struct options *options);

enum verdict {
    BY_POINTERS,
    BY_HARDWARE,
    VERDICT_COUNT
};

/* A budget limits the totals themselves, or their growth if there is a `before`. */
bool budgets_hold(const struct budgets *budgets, enum verdict verdict, const struct totals *before,
                  struct totals now);
/* For each budget that only its pointers are held to: how the hardware would fare. */
void budgets_print(FILE *file, const struct options *options, const struct snapshot *snapshot);

/* A --why and its answer. */
struct question {
    const char *target;
    int owner; /* If it is a compartment; else NO_OWNER. */
    uint32_t nearest, nearest_writable;
    unsigned permissions, hardware_permissions; /* For any one of its bytes. */
};

struct report {
    const struct snapshot *snapshot;
    LIST(struct question) questions;
};

/* Refuses a target that names no compartment, symbol or address. */
struct question why_ask(const struct snapshot *snapshot, const char *target);
void why_print(FILE *file, const struct snapshot *snapshot, const struct question *question);
/* The hardware's verdict, as a sentence. Malloc'd. */
char *why_hardware(const struct snapshot *snapshot, const struct question *question);

/* Puts first the copies that can be read, and then those that it holds a pointer to. */
void find_sort(struct secret *secret);
bool find_can_read(const struct secret *secret);
/* "the secret", and the answer as a sentence. Both are malloc'd. */
char *find_title(const struct snapshot *snapshot, const struct secret *secret);
char *find_conclusion(const struct snapshot *snapshot, const struct secret *secret);
void find_print(FILE *file, const struct snapshot *snapshot, const struct secret *secret);

void write_summary(FILE *file, const struct report *report);
void write_json(FILE *file, const struct report *report);
void write_svg(FILE *file, const struct report *report);
void write_html(FILE *file, const struct report *report);

/* "exact" or "conservative" */
const char *exactness(const struct snapshot *snapshot);
/* Permissions for people: "none" if there are none. */
const char *verdict_name(unsigned permissions);
/*
 * The compartment itself, and then the owners that it holds pointers into, from the largest. With
 * BY_HARDWARE, those whose memory it can touch without one come after them.
 */
typedef LIST(uint16_t) owner_list;
owner_list owners_reached(const struct snapshot *snapshot, enum verdict verdict);

#endif
