#ifndef ANALYSIS_THREAD_LOCALS_H
#define ANALYSIS_THREAD_LOCALS_H

#include "tools/lib/analysis/arch.h"

#define TLS_FUNCTION_NAME "__tls_get_addr"

/* Its `module` is 0 if the object has none, or if a cage's own copy would not be the only one. */
struct plan_tls thread_locals_for_cage(const struct elf_object *object);

/*
 * The runtime can bind only the slots that the loader tells it of, which are those of the PLT's
 * type. This gives that type to the slot of __tls_get_addr.
 */
void thread_locals_announce(const struct elf_object *object, struct rewrite *rewrite);

#endif
