/* What narrow shares need of a plan: gates for frames that may be lent, and allocation wrappers. */
#ifndef ANALYSIS_LENDERS_H
#define ANALYSIS_LENDERS_H

#include "tools/lib/analysis/tables.h"

/* After the other gates have been chosen. */
void lenders_add_gates(struct survey *survey);
void lenders_add_tables(struct draft *draft, struct survey *survey);

#endif
