/* The system calls of formats/purecap/host_calls.h. */
#ifndef PURECAP_HOST_H
#define PURECAP_HOST_H

#include "rtld/purecap/capability.h"

/* NULL after the last row. */
const char *host_call_name(uint64_t row);

/* The row, which must exist, follows the call's own arguments. */
void host_call(struct capability *arguments);

#endif
