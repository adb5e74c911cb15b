/* Constructors, the program's entry, and destructors. */
#ifndef PURECAP_LIFETIME_H
#define PURECAP_LIFETIME_H

#include <stdbool.h>
#include <stddef.h>

/* `arguments` holds `count` strings, one after the other. */
_Noreturn void lifetime_start(const char *arguments, size_t count);
_Noreturn void lifetime_exit(int status, bool runs_destructors);

#endif
