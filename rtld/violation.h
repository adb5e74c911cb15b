/* Reports what a compartment tried, and ends the process with SIGABRT. */
#ifndef RTLD_VIOLATION_H
#define RTLD_VIOLATION_H

#include "base/text.h"
#include "policy/table.h"
#include "rtld/lessons.h"

#define LABEL_BYTES 256

struct denial {
    enum denial_kind kind;
    const char *symbol, *subject, *owner;
    const struct policy_table *table;
    const struct policy_rule *rule; /* NULL if what is missing is an explicit grant. */
    const char *label;              /* To show in place of an empty symbol. */
};

/* Under --audit and `cloison learn` it returns, and reports or notes each distinct denial once. */
void violation_deny(const struct denial *denial);

/* For a broken Trusted Stack or handle, which --audit cannot let pass. */
_Noreturn void violation_stop(const char *format, ...) PRINTF_LIKE(1);

#endif
