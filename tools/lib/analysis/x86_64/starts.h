/* Writes what a struct plan_start describes. */
#ifndef ANALYSIS_X86_64_STARTS_H
#define ANALYSIS_X86_64_STARTS_H

#include "tools/lib/analysis/x86_64/emit.h"

/* For a site with a gate. These lie after the gates, on pages that most programs never touch. */
void starts_put(struct emitter *emitter, const struct site *site);

#endif
