#include <string.h>
#include <unistd.h>

#include "launch/helper.h"
#include "policy/advice.h"
#include "tools/cloison-helper/commands.h"

int command_advise(char **words)
{
    struct denial denial = {.kind = (enum denial_kind)words[0][0],
                            .subject = words[1],
                            .owner = words[2],
                            .symbol = words[3],
                            .site = words[4]};
    char line[LINE_BYTES];
    policy_advise(&denial, line);
    size_t size = strlen(line) + 1;
    return write(given_descriptor(HELPER_OUTPUT), line, size) != (ssize_t)size;
}
