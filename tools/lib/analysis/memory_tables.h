/* The tables of a plan that protection keys need. */
#ifndef ANALYSIS_MEMORY_TABLES_H
#define ANALYSIS_MEMORY_TABLES_H

#include "tools/lib/analysis/tables.h"

void add_memory_tables(struct draft *draft, const struct survey *survey);

#endif
