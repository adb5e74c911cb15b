#ifndef CHERITREE_OPTIONS_H
#define CHERITREE_OPTIONS_H

#include "tools/cheritree/snapshot.h"

struct budget {
    const char *text; /* NULL if there is none. */
    double amount;
    bool is_percent;
};

enum format {
    FORMAT_JSON,
    FORMAT_SVG,
    FORMAT_HTML,
    FORMAT_COUNT
};

/* A pair of budgets, for one of the two verdicts. */
struct budgets {
    struct budget reachable, writable;
};

struct options {
    /* One of these says what to look at. */
    const char *function, *core;
    int pid;
    bool is_diff;

    char **operands;     /* The program and its arguments, or the two files to compare. */
    name_list run_words; /* Options for `cloison run`. */
    name_list inputs;    /* Files that no report may replace. */
    unsigned long hit;
    bool kills;
    bool has_usual_heap; /* `cloison run` is given no --heap. */
    int thread;          /* 0 for the first. */
    /* With a pid: /proc/PID/mem as opened by a debugger that holds the process, or 0. */
    int debugger_memory;

    const char *from;
    name_list why;
    secret_list secrets;
    const char *files[FORMAT_COUNT];
    struct budgets pointer_budgets, hardware_budgets;
};

void options_read(struct options *options, int count, char **words);
/* For --at: "at call 2 of parse". */
char *options_moment(const struct options *options);

#endif
