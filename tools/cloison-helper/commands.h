/* The helper's commands. Each takes the words that follow its name, and returns an exit status. */
#ifndef HELPER_COMMANDS_H
#define HELPER_COMMANDS_H

#include "tools/lib/helper_start.h"

/*
 * PATH KEY CACHE-FILE [VARIANT [ANALYZER]]: plans the object on the input, into the cache or else
 * onto the output. Given analyzer_id, it plans the object's libraries too.
 */
int command_analyze(char **words);
/* The same words, for `cloison prepare`: it fails if the entry cannot be written. */
int command_prepare(char **words);
/* FILE PID COUNTERS: stays behind to write the --stats report of a process. */
int command_watch(char **words);
/* LOG: stays behind to write that log, which is the input. The output is its mailbox's id. */
int command_collect(char **words);
/* FILE PID NAME: writes the --stats report of a static program. */
int command_report_static(char **words);
/* FILE: writes the policy that the lessons on the input call for. */
int command_learn(char **words);
/* HOME RUNTIME ADDRESS: writes the stack that formats/stack_request.h asks for. */
int command_stack(char **words);
/* KIND SUBJECT OWNER NAME [SITE]: writes the rule that would allow that lesson, and a NUL. */
int command_advise(char **words);
int command_doctor(char **words);

#endif
