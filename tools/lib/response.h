/* Response files (@FILE), with the quoting of the GNU tools. */
#ifndef TOOLS_RESPONSE_H
#define TOOLS_RESPONSE_H

/* It takes a message as printf does, and does not return. */
typedef void response_failure(const char *format, ...);

/* The arguments, with each @FILE replaced by what it holds. Both lists end with NULL. */
const char **response_expand(char **arguments, response_failure *fail);

#endif
