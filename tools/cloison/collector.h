/* Starts the process that collects a run's reports or lessons (formats/mailbox.h). */
#ifndef CLOISON_COLLECTOR_H
#define CLOISON_COLLECTOR_H

#include "formats/session.h"

/* `log` is LOG_JOURNAL or an absolute path. */
void collector_start_log(struct session *session, const char *log);
/* It appends them to that open file. */
void collector_start_lessons(struct session *session, int fd);

#endif
