/* Sorts what the target's UART sends into its streams (enum console_code). */
#ifndef BOOT_CONSOLE_H
#define BOOT_CONSOLE_H

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>

#include "tools/lib/boot/host.h"

struct console {
    FILE *output, *errors;
    FILE *crossings; /* May be NULL. */
    FILE *uart, *current;
    bool is_escaped, was_killed, is_in_request;
    uint64_t request;        /* The digits of its address so far. */
    struct machine *machine; /* NULL for an emulator, whose requests go unanswered. */
    struct host host;
};

/* A signal that asks this process to end, or 0. From console_open on, the run must look for it. */
extern volatile sig_atomic_t ending_signal;

/* The stream to write the UART's bytes to. It holds back a line until it is whole. */
FILE *console_open(struct console *console);

/* Runs a machine that writes to this console, until its count is `end` or a signal comes. */
enum machine_stop console_run(struct console *console, struct machine *machine, uint64_t end);
/* The exit status of a machine that has stopped for good. Says why, if it did not exit. */
int machine_ending(const struct machine *machine, enum machine_stop stop);

/* Exits as the target did: with its status, or by the signal that it named or that stopped it. */
_Noreturn void console_exit(const struct console *console, int status);

#endif
