#ifndef CLOISON_CC_LINK_H
#define CLOISON_CC_LINK_H

#include "tools/cloison-cc/command.h"

/* A failure leaves an older output as it was. */
void link_output(const struct command *command);
/* For -r: makes one object file of several. */
void link_partly(const struct command *command);

#endif
