#ifndef INSPECT_PREPARE_H
#define INSPECT_PREPARE_H

/* `cloison prepare`. `words` starts with the subcommand. Returns the exit status. */
int prepare(int count, char **words);

#endif
