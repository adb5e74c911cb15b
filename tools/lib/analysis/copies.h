/*
 * A program holds the one copy of each variable that it imports, among its own data. Under
 * protection keys such a variable should lie on a page of its own (rtld/keys/copies.h). That is
 * right only if every use of it is found, and is surely a use of it. So one stays in any doubt.
 */
#ifndef ANALYSIS_COPIES_H
#define ANALYSIS_COPIES_H

#include "tools/lib/analysis/tables.h"

/* Before the scan: sets survey->near_copies. */
void copies_locate(struct survey *survey);
/* After the gates have been written. */
void add_copies(struct draft *draft);

#endif
