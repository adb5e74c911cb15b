#include "tools/lib/boot/console.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/text.h"
#include "formats/purecap/bundle.h"
#include "policy/files/memory.h"

#define SLICE 1000000
#define STATUS_OF_SIGNALS 128

volatile sig_atomic_t ending_signal;

static void note_signal(int number)
{
    ending_signal = number;
}

/*
 * Catches the signals that ask us to end, so that the last output and the --stats report are not
 * lost.
 */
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
    console->is_in_request = code == CONSOLE_HOST_CALL;
    console->request = 0;
}

static void continue_request(struct console *console, char byte)
{
    if (byte != '\n') {
        const char *digit = (char[]){byte, '\0'};
        console->request = console->request << 4 | text_take_number(&digit, 16);
        return;
    }
    console->is_in_request = false;
    if (!console->machine)
        return;
    flush(console);
    host_answer(&console->host, console->machine, console->request);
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
        else if (console->is_in_request)
            continue_request(console, (char)byte);
        else if (!console->is_escaped && console->current)
            putc(byte, console->current);
    }
    flush(console);
    return (ssize_t)size;
}

FILE *console_open(struct console *console)
{
    catch_endings();
    host_start(&console->host, STDIN_FILENO, fileno(console->output), fileno(console->errors));
    console->current = console->output;
    console->uart =
        policy_checked(fopencookie(console, "w", (cookie_io_functions_t){.write = take}));
    setlinebuf(console->uart);
    return console->uart;
}

/* Runs the machine in slices. Between two, an unfinished line is shown and a signal is noticed. */
enum machine_stop console_run(struct console *console, struct machine *machine, uint64_t end)
{
    enum machine_stop stop = MACHINE_LIMIT;
    console->machine = machine;
    for (uint64_t left;
         stop == MACHINE_LIMIT && !ending_signal && (left = end - machine_instructions(machine));) {
        stop = machine_run(machine, left < SLICE ? left : SLICE);
        fflush(console->uart);
    }
    return stop;
}

int machine_ending(const struct machine *machine, enum machine_stop stop)
{
    const struct machine_fault *fault = machine_fault(machine);
    if (stop == MACHINE_EXITED)
        return machine_exit_status(machine);
    if (stop == MACHINE_LIMIT && !ending_signal)
        say("stopped at 0x%lx, after the limit of %lu instructions", machine_pc(machine),
            machine_instructions(machine));
    if (stop == MACHINE_HALTED)
        say("the machine halted: %s at 0x%lx (address 0x%lx)", fault->cause, fault->pc,
            fault->address);
    return EXIT_CLOISON_FAILED;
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
