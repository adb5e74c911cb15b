#include "tools/cloison-helper/policy_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/session.h"
#include "launch/helper.h"
#include "policy/files/memory.h"
#include "policy/files/reader.h"
#include "tools/cloison-helper/commands.h"
#include "tools/lib/input.h"
#include "tools/lib/output.h"

#define SUFFIX ".json"

static void put(const void *bytes, size_t size)
{
    if (!write_whole(given_descriptor(HELPER_OUTPUT), bytes, size))
        refuse("cannot pass the policy on: %s", strerror(errno));
}

static bool is_regular(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode);
}

/* A pipe can be read only once. */
static struct policy_source source_of(const char *path)
{
    char *text = NULL;
    enum text_problem problem = is_regular(path) ? TEXT_READ : read_text_file(path, &text);
    if (problem != TEXT_READ)
        refuse("%s: %s", path, problem == TEXT_HOLDS_NUL ? "it is not text" : strerror(errno));
    return (struct policy_source){path, text, text ? strlen(text) : 0};
}

/* The last source is the program's own. A mistake in it keeps only that program from running. */
static void put_named(const char *file, const struct policy_source *sources, size_t count)
{
    const char *path = sources[count - 1].name;
    char *error = policy_format("%s: it is not a regular file", path);
    struct policy_table *table = is_regular(path) ? policy_read(sources, count, &error) : NULL;
    if (!table)
        say("warning: %s", error);
    size_t size = table ? table->size : strlen(error) + 1;
    struct named_policy named = {.size = (uint32_t)align_up(size, sizeof(uint32_t)),
                                 .is_broken = !table};
    memcpy(named.name, file, strlen(file) - strlen(SUFFIX));
    put(&named, sizeof named);
    put(table ? (const void *)table : error, size);
    put(&(uint32_t){0}, named.size - size);
    free(table);
}

static int is_policy(const struct dirent *entry)
{
    return fnmatch("?*" SUFFIX, entry->d_name, FNM_PERIOD) == 0;
}

int put_policy_folder(char **words)
{
    LIST(struct policy_source) sources = {0};
    for (char **file = words + 1; *file; file++)
        list_add(&sources, source_of(*file));
    char *error;
    struct policy_table *common = policy_read(sources.items, sources.count, &error);
    if (!common)
        refuse("%s", error);
    uint64_t common_size = sources.count ? common->size : 0;
    put(&common_size, sizeof common_size);
    put(common, common_size);

    struct dirent **entries;
    int count = scandir(words[0], &entries, is_policy, alphasort);
    if (count < 0)
        refuse("--policy-dir %s: %s", words[0], strerror(errno));
    list_add(&sources, {0});
    for (int i = 0; i < count; i++) {
        sources.items[sources.count - 1].name =
            policy_format("%s/%s", words[0], entries[i]->d_name);
        put_named(entries[i]->d_name, sources.items, sources.count);
    }
    return 0;
}
