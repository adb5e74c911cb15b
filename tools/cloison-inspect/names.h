/* Names come from files that anyone may have made. These keep them text in each kind of output. */
#ifndef INSPECT_NAMES_H
#define INSPECT_NAMES_H

#include <cjson/cJSON.h>

#include "tools/cloison-inspect/model.h"

/* With \xNN for control characters and for bytes that are not UTF-8. Malloc'd. */
char *visible(const char *name);

/* With \xNN for bytes that are not UTF-8. NULL gives null. */
cJSON *json_name(const char *name);

/* The import's symbol, for people. */
const char *symbol_label(const struct import *import);

#endif
