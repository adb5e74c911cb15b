/* The picture: the address space from left to right, with a row for each owner. */
#ifndef CHERITREE_SPECTRUM_H
#define CHERITREE_SPECTRUM_H

#include "tools/cheritree/report/report.h"

/* Intervals that fall together share a mark. Returns the largest one of each mark. */
place_list spectrum_draw(FILE *file, const struct snapshot *snapshot);

#endif
