/* The members of struct auditor (rtld/core/auditor.h), and what they share. */
#ifndef AUDITING_AUDITING_H
#define AUDITING_AUDITING_H

#include "rtld/core/auditor.h"
#include "rtld/keys/exemptions.h"

/* lessons.c */
void lessons_let_pass(const struct denial *denial);
void lessons_note(const struct denial *note);

/* builds.c: goes on as if a stale policy named no address in the object. */
void builds_take(const struct object *object, const struct policy_build *stale,
                 const char *message);
/* If `text` is an address, adds the build of its object to this thread's letter. */
void builds_note(const char *text);

/* watching.c */
enum exemption watching_let_pass(const struct access *access);
long watching_let_call_pass(const struct registers *registers);

#endif
