/* Gates that their functions do not lead to until the runtime wakes them (rtld/core/sleepers.h). */
#ifndef ANALYSIS_X86_64_SLEEPERS_H
#define ANALYSIS_X86_64_SLEEPERS_H

#include "tools/lib/analysis/x86_64/emit.h"

/* Once all sites are placed. */
void sleepers_choose(const struct emitter *emitter, struct sites *sites);
/* If other objects reach the site's gate by name: what their PLT slots are to hold. */
void sleepers_put_way_in(struct emitter *emitter, const struct site *site);
/* Last of all: takes the patches off their entries again, and lists them for the runtime. */
void sleepers_put(struct emitter *emitter, const struct sites *sites);

#endif
