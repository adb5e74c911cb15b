/* The stores to thread-local storage that a cage needs, and that its rights do not allow. */
#ifndef ANALYSIS_X86_64_CAGED_STORES_H
#define ANALYSIS_X86_64_CAGED_STORES_H

#include "tools/lib/analysis/x86_64/emit.h"

/* Before any stub: the code that those of an object share. */
void caged_stores_put_shared(struct emitter *emitter);

/* If the instruction is one of them, puts what a cage does in its place, and then the store. */
bool caged_stores_put(struct emitter *emitter, const struct instruction *store);

#endif
