/* Tells tools who may touch which pages. A change in the records' meaning must be made here. */
#ifndef KEYS_DESCRIBE_H
#define KEYS_DESCRIBE_H

#include "formats/debug.h"

void keys_describe(struct debug_keys *keys);
void ranges_describe(struct debug_keys *keys);

#endif
