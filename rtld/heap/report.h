/* What the heap tells the user. A report of a misuse ends the process with SIGABRT. */
#ifndef HEAP_REPORT_H
#define HEAP_REPORT_H

#include "rtld/blocks/block.h"

_Noreturn void report_use(const struct block *block, uintptr_t address, ucontext_t *interrupted);
_Noreturn void report_late_write(const struct block *block);
_Noreturn void report_overrun(const struct block *block, const char *function);
/* `function` was given something other than the start of a live block. */
_Noreturn void report_bad_pointer(uintptr_t address, const char *function, bool would_free);

/* Says, once, that the colored heap has to fall back on quarantine. NULL stands for memory. */
void report_shortage(const char *cause);

#endif
