#ifndef ANALYSIS_THREAD_LOCALS_H
#define ANALYSIS_THREAD_LOCALS_H

#include "formats/plan.h"
#include "tools/lib/analysis/object.h"

#define TLS_FUNCTION_NAME "__tls_get_addr"

/* Its `module` is 0 if the object has none, or if a cage's own copy would not be the only one. */
struct plan_tls thread_locals_for_cage(const struct elf_object *object);

#endif
