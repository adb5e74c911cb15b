/* The stacks in a report. The helper unwinds them, and finds their functions, files and lines. */
#ifndef CORE_STACK_REPORT_H
#define CORE_STACK_REPORT_H

#include "policy/denial.h"

/* Before the stack: the helper also words the rule that would allow a denial. */
void stack_report_advice(const struct denial *denial);

/* The calls that have led this thread here. */
void stack_report_current(void);
void stack_report_recorded(const uintptr_t *return_addresses, size_t count);

/* Only a process's first stacks go to the helper, and those of the report that ends it. */
void stack_report_lift_limit(void);

#endif
