/* A line of the log. docs/deploying.md describes its fields. */
#ifndef HELPER_LOG_ENTRY_H
#define HELPER_LOG_ENTRY_H

#include <cjson/cJSON.h>

#include "formats/mailbox.h"

#define LOG_VERSION 1

/* The letter's text must end in NUL. */
cJSON *log_entry_of(const struct letter *letter);

#endif
