/* What a program does first that launch/helper.h has started. */
#ifndef LIB_HELPER_START_H
#define LIB_HELPER_START_H

#include <signal.h>
#include <stdlib.h>

/* It starts with every signal blocked. A full disk or a closed pipe should stay an error. */
static inline void unblock_signals(void)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
}

/* HELPER_INPUT or HELPER_OUTPUT. */
static inline int given_descriptor(const char *name)
{
    const char *number = getenv(name);
    return number ? (int)strtol(number, NULL, 10) : -1;
}

#endif
