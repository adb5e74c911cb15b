/* Short names for looking in a JSON object, which may be NULL. */
#ifndef HELPER_JSON_H
#define HELPER_JSON_H

#include <cjson/cJSON.h>

static inline cJSON *member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* Empty if there is no such string. */
static inline const char *text_of(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(member(object, key)) ?: "";
}

#endif
