/* Keeps a flood of reports from filling the log. All the collectors of a run count together. */
#ifndef HELPER_LOG_FLOODS_H
#define HELPER_LOG_FLOODS_H

#include <cjson/cJSON.h>
#include <stdbool.h>

bool floods_start(void);

/* Counts the entry, and adds the count to it. Returns whether it is to be written. */
bool floods_admit(cJSON *entry);

/* True the first time that it is asked about each distinct note, up to a limit. */
bool floods_is_new_note(const cJSON *note);

#endif
