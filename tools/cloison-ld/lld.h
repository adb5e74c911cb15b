/* Runs stock lld: $CLOISON_LLD, or else ld.lld from PATH. */
#ifndef CLOISON_LD_LLD_H
#define CLOISON_LD_LLD_H

#include "tools/cloison-ld/names.h"

/* Each takes the user's arguments and more that end with NULL, and says whether lld succeeded. */
bool lld_run(const name_list *arguments, const char *const *more);
/* Leaves what lld prints in SCRATCH_STDOUT and SCRATCH_STDERR. */
bool lld_run_quietly(const name_list *arguments, const char *const *more);

/* Shows the messages of the last quiet run, and fails. */
_Noreturn void lld_fail(void);

#endif
