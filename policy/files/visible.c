#include "policy/files/visible.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "policy/files/memory.h"
#include "policy/utf8.h"

#define ESCAPE_BYTES (sizeof "\\xNN" - 1)

/* U+0080 to U+009F drive some terminals too. */
static bool is_control(const char *at)
{
    unsigned char lead = at[0];
    return lead < ' ' || lead == 0x7f || (lead == 0xc2 && (unsigned char)at[1] < 0xa0);
}

static char *escaped(const char *name, bool controls_too)
{
    char *text = policy_checked(calloc(strlen(name) + 1, ESCAPE_BYTES)), *end = text;
    while (*name) {
        size_t length = policy_utf8_length(name);
        if (!length || (controls_too && is_control(name))) {
            end += sprintf(end, "\\x%02x", (unsigned char)*name++);
        } else {
            end = mempcpy(end, name, length);
            name += length;
        }
    }
    return text;
}

char *visible(const char *name)
{
    return escaped(name, true);
}

cJSON *json_name(const char *name)
{
    if (!name)
        return cJSON_CreateNull();
    char *text = escaped(name, false);
    cJSON *json = cJSON_CreateString(text);
    free(text);
    return json;
}
