/* Runs a program as a child, and waits for it and for the daemons that it leaves behind. */
#ifndef CLOISON_FAMILY_H
#define CLOISON_FAMILY_H

#include "formats/session.h"

/* Returns the program's status, as a shell would give it. Every signal is left blocked. */
int family_run(struct session *session, char **command);

#endif
