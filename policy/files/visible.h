/* Names come from files that anyone may have made. These keep them text in each kind of output. */
#ifndef POLICY_FILES_VISIBLE_H
#define POLICY_FILES_VISIBLE_H

#include <cjson/cJSON.h>

/* With \xNN for control characters and for bytes that are not UTF-8. Malloc'd. */
char *visible(const char *name);

/* With \xNN for bytes that are not UTF-8. NULL gives null. */
cJSON *json_name(const char *name);

#endif
