/* The sender's side of formats/mailbox.h. Without a mailbox, each of these does nothing. */
#ifndef LAUNCH_MAILBOX_H
#define LAUNCH_MAILBOX_H

#include <stdbool.h>
#include <stddef.h>

#include "formats/mailbox.h"
#include "formats/session.h"

extern struct mailbox *mailbox;

/* Takes the session's ticket. From then on, the collector gets each message too. */
void mailbox_arrive(struct session *session, const char *program);
/* Before exec. Returns the ticket: one more than the id for the next program to attach, or 0. */
int mailbox_depart(void);
/* If the exec has failed. */
void mailbox_cancel(int ticket);

/*
 * Opens a letter for this thread, unless it has one. Its messages and lessons go there until
 * mailbox_send, which waits for the collector. Signals are held meanwhile.
 */
void mailbox_begin(enum letter_kind kind);
/* Returns false if it is lost. */
bool mailbox_add_lesson(char kind, const char *const *fields, size_t count);
/* Returns the collector's answer, or a negated errno. */
int mailbox_send(void);

#endif
