/* Response files (@FILE), with the quoting of the GNU tools. */
#ifndef CLOISON_LD_RESPONSE_H
#define CLOISON_LD_RESPONSE_H

#include "tools/cloison-ld/names.h"

/* Adds an argument, or the arguments that it stands for. */
void response_expand(name_list *arguments, const char *argument);
void response_write(const char *path, const char *const *arguments, size_t count);

#endif
