#ifndef ANALYSIS_X86_64_STREAMS_H
#define ANALYSIS_X86_64_STREAMS_H

#include "tools/lib/analysis/arch.h"

/* Adds HAZARD_PUTS and HAZARD_GETS to the hazards, once the object has been rewritten. */
void streams_list_tests(const struct survey *survey, struct rewrite *rewrite);

#endif
