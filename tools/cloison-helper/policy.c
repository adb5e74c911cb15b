#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "formats/session.h"
#include "launch/helper.h"
#include "policy/files/reader.h"
#include "tools/cloison-helper/commands.h"
#include "tools/cloison-helper/policy_folder.h"
#include "tools/lib/helper_words.h"
#include "tools/lib/output.h"

int command_policy(char **words)
{
    if (strcmp(words[0], POLICY_FOLDER_WORD) == 0 && words[1])
        return put_policy_folder(words + 1);
    size_t count = 0;
    while (words[count])
        count++;
    char *error;
    struct policy_table *table = policy_read_files((const char *const *)words, count, &error);
    if (!table)
        refuse("%s", error);
    if (!write_whole(given_descriptor(HELPER_OUTPUT), table, table->size))
        refuse("cannot pass the policy on: %s", strerror(errno));
    free(table);
    return 0;
}
