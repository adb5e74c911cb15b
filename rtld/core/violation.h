/* Reports what a compartment tried, and ends the process with SIGABRT. */
#ifndef CORE_VIOLATION_H
#define CORE_VIOLATION_H

#include "base/text.h"
#include "policy/denial.h"

#define LABEL_BYTES 256

/*
 * Under --audit and `cloison learn` it returns false, and for a denial that may fail true. It then
 * reports or notes each distinct denial once.
 */
bool violation_deny(const struct denial *denial);

/* The same, for what no rule can allow. The text follows "policy forbids". */
bool violation_forbid_call(bool may_fail, const char *format, ...) PRINTF_LIKE(2);
#define violation_forbid(...) violation_forbid_call(false, __VA_ARGS__)

/* Tells `cloison learn`, or the log of an audit, something once. Otherwise it does nothing. */
void violation_note(enum denial_kind kind, const char *subject, const char *owner, const char *name,
                    const char *site);

/* To this thread's letter. Returns false if it is lost. */
bool violation_add_lesson(const struct denial *denial);

/* For a broken Trusted Stack or handle, which --audit cannot let pass. */
_Noreturn void violation_stop(const char *format, ...) PRINTF_LIKE(1);

/*
 * Before the first line of a report that ends the process. None of the program's handlers runs from
 * here on, and no second report mixes with this one.
 */
void violation_begin_ending(void);
/* The process that has begun one, or 0. Its other threads must not go on, or end it differently. */
extern int violation_ending_pid;
void violation_wait_if_ending(void);

/* What ends each report: the stack, and the chain of compartments. */
void violation_say_chain(void);

#endif
