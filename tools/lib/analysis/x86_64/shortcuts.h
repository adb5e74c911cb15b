/* Points the calls within a compartment at shortcuts (formats/x86_64/shortcut.h). */
#ifndef ANALYSIS_X86_64_SHORTCUTS_H
#define ANALYSIS_X86_64_SHORTCUTS_H

#include "tools/lib/analysis/x86_64/emit.h"

/* After the entries have been patched. */
void shortcuts_put(struct emitter *emitter, const struct sites *sites);

#endif
