/* SIGALRM, the one signal that a program can handle. It is held while its handler runs. */
#ifndef PURECAP_ALARM_H
#define PURECAP_ALARM_H

#include "rtld/purecap/capability.h"

/* signal(number, handler), but the result is 0 or an error. */
void alarm_set_handler(struct capability *arguments);
/* ualarm(microseconds, interval). */
void alarm_set_timer(struct capability *arguments);

/* The timer has expired, at any instruction. */
void alarm_deliver(void);

#endif
