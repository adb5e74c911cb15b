/* Looks up the classes of a runtime's symbols ahead of time, which takes many globs for C++. */
#ifndef ANALYSIS_CLASSES_H
#define ANALYSIS_CLASSES_H

#include "tools/lib/analysis/tables.h"

/* Adds PLAN_CLASSES, from the tables of gates and exported variables, which must be there. */
void classes_add_table(struct draft *draft, const struct survey *survey);

#endif
