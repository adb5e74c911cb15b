/* A line of the log. docs/log.md describes its fields. */
#ifndef HELPER_LOG_ENTRY_H
#define HELPER_LOG_ENTRY_H

#include "formats/mailbox.h"
#include "tools/cloison-helper/lesson.h"

#define LOG_VERSION 1

/*
 * The letter's text must end in NUL. If it holds no report but only notes, they are kept, and the
 * result is NULL if they can wait for a later line.
 */
cJSON *log_entry_of(const struct letter *letter);
/* Adds the notes that were kept, if --from-log will read this entry. */
void log_entry_add_kept_notes(cJSON *entry);

/* The lesson in a line, or in one of its notes. Returns false if its kind is unknown. */
bool log_lesson_of(const cJSON *record, struct lesson *lesson);

#endif
