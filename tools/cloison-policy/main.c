/*
 * cloison-policy: turns policy files into tables for `cloison run`. It is apart from
 * cloison-helper, whose libraries take longer to load than a policy takes to read.
 */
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
#include "tools/lib/helper_start.h"
#include "tools/lib/helper_words.h"
#include "tools/lib/input.h"
#include "tools/lib/output.h"

#define SUFFIX ".json"

static int output;

static void put(const void *bytes, size_t size)
{
    if (!write_whole(output, bytes, size))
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

/*
 * FOLDER FILE...: writes the size of the files' table, then that table, and then a struct
 * named_policy for each NAME.json in the folder.
 */
static void put_folder(char **words)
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
}

static void put_files(char **files, size_t count)
{
    char *error;
    struct policy_table *table = policy_read_files((const char *const *)files, count, &error);
    if (!table)
        refuse("%s", error);
    put(table, table->size);
    free(table);
}

int main(int count, char **arguments)
{
    unblock_signals();
    output = given_descriptor(HELPER_OUTPUT);
    if (count > 2 && strcmp(arguments[1], READ_POLICY_FILES) == 0)
        put_files(arguments + 2, (size_t)count - 2);
    else if (count > 2 && strcmp(arguments[1], READ_POLICY_FOLDER) == 0)
        put_folder(arguments + 2);
    else
        refuse("cloison-policy is for `cloison` to run");
    return 0;
}
