/* Where the log goes: a file of JSON lines, or systemd's journal. */
#ifndef HELPER_LOG_DESTINATION_H
#define HELPER_LOG_DESTINATION_H

#include <cjson/cJSON.h>
#include <stdbool.h>

/* `name` is LOG_JOURNAL, or the path of the file that is open as `fd`. Refuses if it cannot. */
void destination_open(const char *name, int fd);
int destination_descriptor(void);

/* Writes the entry whole, or else not at all and sets errno. */
bool destination_write(const cJSON *entry);

#endif
