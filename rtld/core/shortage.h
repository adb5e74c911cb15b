/* Says why the kernel gave no memory. */
#ifndef CORE_SHORTAGE_H
#define CORE_SHORTAGE_H

#include <stddef.h>

/* vm.max_map_count. */
size_t shortage_mapping_limit(void);

/* For a mapping that has just failed: what forbade it, or the limit to raise. */
const char *shortage_cause(void);

#endif
