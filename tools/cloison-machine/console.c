#include "tools/cloison-machine/console.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "base/text.h"
#include "machine/bundle.h"
#include "policy/memory.h"

#define STATUS_OF_SIGNALS 128

volatile sig_atomic_t ending_signal;

static void note_signal(int number)
{
    ending_signal = number;
}

/* So that the last output and the --stats report are not lost. */
static void catch_endings(void)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaction(endings[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
    }
}

static void flush(const struct console *console)
{
    if (console->current && (fflush(console->current) != 0 || ferror(console->current)) &&
        !ending_signal)
        refuse("cannot pass on the program's output: %s", strerror(errno));
}

static void obey(struct console *console, unsigned char code)
{
    FILE *next = code == CONSOLE_TO_OUTPUT      ? console->output
                 : code == CONSOLE_TO_ERRORS    ? console->errors
                 : code == CONSOLE_TO_CROSSINGS ? console->crossings
                                                : console->current;
    if (next != console->current)
        flush(console);
    console->current = next;
    console->was_killed |= code == CONSOLE_KILLED;
}

static ssize_t take(void *cookie, const char *bytes, size_t size)
{
    struct console *console = cookie;
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = bytes[i];
        bool follows_escape = console->is_escaped;
        console->is_escaped = byte == CONSOLE_ESCAPE && !follows_escape;
        if (follows_escape && byte != CONSOLE_ESCAPE)
            obey(console, byte);
        else if (!console->is_escaped && console->current)
            putc(byte, console->current);
    }
    flush(console);
    return (ssize_t)size;
}

FILE *console_open(struct console *console)
{
    catch_endings();
    console->current = console->output;
    FILE *uart = policy_checked(fopencookie(console, "w", (cookie_io_functions_t){.write = take}));
    setlinebuf(uart);
    return uart;
}

void console_exit(const struct console *console, int status)
{
    int number = ending_signal         ? ending_signal
                 : console->was_killed ? status - STATUS_OF_SIGNALS
                                       : 0;
    bool only_stops = number >= SIGSTOP && number <= SIGTTOU;
    if (number > 0 && !only_stops) {
        /* A core file would be the machine's, and not the program's. */
        prctl(PR_SET_DUMPABLE, 0);
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        signal(number, SIG_DFL);
        raise(number);
    }
    exit(status);
}
