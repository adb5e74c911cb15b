/*
 * The variables that localtime and its like return have no symbols, so they are found in the code.
 * A confined caller may have libc fill those (rtld/keys/destinations.c), and no others.
 */
#ifndef ANALYSIS_STATIC_RESULTS_H
#define ANALYSIS_STATIC_RESULTS_H

#include "tools/lib/analysis/tables.h"

void add_static_results(struct draft *draft);

#endif
