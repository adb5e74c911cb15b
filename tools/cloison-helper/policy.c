#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "launch/helper.h"
#include "policy/query.h"
#include "policy/reader.h"
#include "tools/cloison-helper/commands.h"

int command_policy(char **words)
{
    size_t count = 0;
    while (words[count])
        count++;
    char *error;
    struct policy_table *table = policy_read_files((const char *const *)words, count, &error);
    if (!table)
        refuse("%s", error);
    struct policy_place place;
    const char *key = policy_first_protection(table, &place);
    if (key)
        refuse("%s:%u:%u: \"%s\" cannot be enforced by this version",
               policy_string(table, place.file), place.line, place.column, key);
    if (!write_whole(given_descriptor(HELPER_OUTPUT), table, table->size))
        refuse("cannot pass the policy on: %s", strerror(errno));
    free(table);
    return 0;
}
