/*
 * A file that every process of a run appends to. Its descriptor is passed on through exec, since a
 * name such as /dev/stderr would mean something else in a child.
 */
#ifndef LAUNCH_LOG_FILE_H
#define LAUNCH_LOG_FILE_H

#include "formats/session.h"

/* Takes over an open file. Returns 0, or a negated errno. */
long log_file_adopt(struct log_file *log, int fd);

/* Its descriptor, or a negated errno. */
int log_file_descriptor(struct log_file *log);

void log_file_set_inherited(const struct log_file *log, bool is_inherited);

/* Appends in one write. A reader that has gone or a full quota is an error, and not a signal. */
long log_file_write(struct log_file *log, const char *bytes, uint64_t size);

#endif
