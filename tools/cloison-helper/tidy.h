/* Puts a policy's JSON into one order and layout, so that two of them can be compared with diff. */
#ifndef HELPER_TIDY_H
#define HELPER_TIDY_H

#include <cjson/cJSON.h>

/* Merges rules that differ only in their lists, sorts, and returns the text. */
char *tidy_policy(cJSON *policy);

#endif
