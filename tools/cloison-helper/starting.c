#include "tools/cloison-helper/starting.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/text.h"
#include "policy/files/reader.h"
#include "tools/cloison-helper/builds.h"

/* The file itself is replaced, and may not exist yet. */
static void lock_folder_of(const char *output)
{
    char *path = realpath(output, NULL) ?: policy_format("%s", output);
    int folder = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0 || flock(folder, LOCK_EX) != 0)
        say("%s: its folder cannot be locked, so no other run may write it meanwhile: %s", output,
            strerror(errno));
    free(path);
}

static struct policy_source renewed(const char *output, const struct policy_table *table,
                                    const lesson_list *lessons, bool is_quiet)
{
    cJSON *policy = policy_checked(cJSON_Parse(policy_to_json(table)));
    builds_renew(policy, lessons, is_quiet);
    char *text = policy_checked(cJSON_PrintUnformatted(policy));
    cJSON_Delete(policy);
    return (struct policy_source){output, text, strlen(text)};
}

static const struct policy_table *read_or_refuse(const struct policy_source *sources, size_t count)
{
    char *error;
    const struct policy_table *table = policy_read(sources, count, &error);
    if (!table)
        refuse("the learned policy was not written: %s", error);
    return table;
}

const struct policy_table *starting_policy(const char *output, const struct policy_table *given,
                                           const lesson_list *lessons)
{
    lock_folder_of(output);
    struct policy_source sources[2] = {renewed(output, given, lessons, false)};
    struct stat file;
    bool exists = stat(output, &file) == 0 && file.st_size > 0;
    if (exists)
        sources[1] = renewed(output, read_or_refuse(&(struct policy_source){.name = output}, 1),
                             lessons, true);
    return read_or_refuse(sources, 1 + exists);
}
