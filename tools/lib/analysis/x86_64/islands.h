/* Finds five spare bytes within reach of a two-byte jump, to hold the jump to its stub. */
#ifndef ANALYSIS_X86_64_ISLANDS_H
#define ANALYSIS_X86_64_ISLANDS_H

#include "tools/lib/analysis/x86_64/sites.h"

/* Each sets the site's `island`, and claims it. The first takes only what costs nothing. */
bool islands_find_padding(struct survey *survey, struct site *site);
bool islands_find(struct survey *survey, struct sites *sites, struct site *site);

#endif
