/* The command line: our own options, and the few of lld's that matter to placement. */
#ifndef CLOISON_LD_OPTIONS_H
#define CLOISON_LD_OPTIONS_H

#include "tools/cloison-ld/names.h"

struct options {
    name_list policies;
    bool no_default, no_inference, allow_empty, verbose;

    name_list arguments;       /* For lld. */
    name_list trial_arguments; /* The same, less those that print or write reports. */
    const char *output;
    const char *dependency_file;
    bool has_script, folds_code, optimizes, fatal_warnings;
    bool only_asks;          /* For the version or the help, so that nothing is linked. */
    const char *unsupported; /* An argument that cannot go with a policy. */
};

void options_read(struct options *options, char **arguments);

#endif
