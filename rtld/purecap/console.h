/* The one serial line, which carries what the host shows as separate streams. */
#ifndef PURECAP_CONSOLE_H
#define PURECAP_CONSOLE_H

#include <stddef.h>

/* The host's numbers. */
enum signal_number {
    SIGNAL_ILLEGAL = 4,
    SIGNAL_ABORT = 6,
    SIGNAL_BUS = 7,
    SIGNAL_SEGMENT = 11,
    SIGNAL_ALARM = 14,
    SIGNAL_LIMIT = 65,
};

/* `stream` is a code of formats/purecap/bundle.h; the first two equal their file descriptors. */
long console_write(int stream, const void *bytes, size_t size);

/* `request` is a struct host_request. */
void console_ask_host(void *request);

/* Ends the run as that signal would end a process. */
_Noreturn void console_kill(enum signal_number signal);

#endif
