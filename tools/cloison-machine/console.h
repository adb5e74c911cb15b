/* Sorts what the target's UART sends into its streams (enum console_code). */
#ifndef MACHINE_TOOL_CONSOLE_H
#define MACHINE_TOOL_CONSOLE_H

#include <stdbool.h>
#include <stdio.h>

struct console {
    FILE *output, *errors;
    FILE *crossings; /* May be NULL. */
    FILE *current;
    bool is_escaped, was_killed;
};

/* The stream to write the UART's bytes to. It holds back a line until it is whole. */
FILE *console_open(struct console *console);

/* Exits as the target did: with its status, or by the signal that it named. */
_Noreturn void console_exit(const struct console *console, int status);

#endif
