/* Messages on standard error. Like any linker, this one fails with status 1. */
#ifndef CLOISON_LD_REPORT_H
#define CLOISON_LD_REPORT_H

#include "base/text.h"

void report_note(const char *format, ...) PRINTF_LIKE(1);
void make_warnings_fatal(void);
void report_warning(const char *format, ...) PRINTF_LIKE(1);
/* The link goes on until stop_on_errors, so that one run shows every mistake of a kind. */
void report_error(const char *format, ...) PRINTF_LIKE(1);
void stop_on_errors(void);
_Noreturn void fatal(const char *format, ...) PRINTF_LIKE(1);

#endif
