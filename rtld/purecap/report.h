/* How a run ends when the program does what it may not. */
#ifndef PURECAP_REPORT_H
#define PURECAP_REPORT_H

#include "base/text.h"
#include "policy/denial.h"
#include "rtld/purecap/target.h"

/* Returns under --audit, having reported each distinct denial once. */
void report_denial(const struct denial *denial);

/* The last line of a report. The chain of calls follows it, and SIGABRT. */
_Noreturn void report_violation(const char *format, ...) PRINTF_LIKE(1);

_Noreturn void report_fault(struct trap trap);
_Noreturn void report_full_stack(void);

#endif
