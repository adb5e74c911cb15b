#ifndef RTLD_AUDIT_H
#define RTLD_AUDIT_H

#include <stdint.h>

/* Does the work of the loader's calls, with all rights. */
uintptr_t audit_serve(uintptr_t event, uintptr_t argument);

#endif
