#include "tools/cloison-cc/programs.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define FOLDER_DEPTH 3

const char message_prefix[] = "cloison-cc: ";

static char *scratch_folder;

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_write_line(STDERR_FILENO, "cloison-cc: error: ", format, arguments);
    va_end(arguments);
    exit(1);
}

const char *installed(const char *relative_path)
{
    char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        fail("cannot find where Cloison is installed: %s", strerror(errno));
    char *path = policy_format("%s/%s", dirname(dirname(self)), relative_path);
    free(self);
    if (access(path, F_OK) != 0)
        fail("%s: %s; `make cc` builds it", path, strerror(errno));
    return path;
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch_folder, remove_one, FOLDER_DEPTH, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_file(const char *name)
{
    static unsigned count;
    if (!scratch_folder) {
        scratch_folder = policy_format("%s/cloison-cc.XXXXXX", getenv("TMPDIR") ?: "/tmp");
        if (!mkdtemp(scratch_folder))
            fail("cannot make %s: %s", scratch_folder, strerror(errno));
        atexit(remove_scratch);
    }
    const char *folder = policy_format("%s/%u", scratch_folder, ++count);
    if (mkdir(folder, S_IRWXU) != 0)
        fail("cannot make %s: %s", folder, strerror(errno));
    return policy_format("%s/%s", folder, name);
}

void words_add(word_list *list, const char *const *words)
{
    while (*words)
        list_add(list, *words++);
}

void words_append(word_list *list, const word_list *more)
{
    list_each (word, more)
        list_add(list, *word);
}

void run(const struct command *command, word_list words, const char *output)
{
    assert(words.count > 0);
    for (size_t i = 0; command->is_verbose && i < words.count; i++)
        fprintf(stderr, " %s%s", words.items[i], i + 1 == words.count ? "\n" : "");
    list_add(&words, NULL);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (output)
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output, O_WRONLY | O_CREAT,
                                         S_IRUSR | S_IWUSR);
    pid_t child;
    int status,
        error = posix_spawnp(&child, *words.items, &actions, NULL, (char **)words.items, environ);
    if (error || waitpid(child, &status, 0) < 0)
        fail("cannot run %s: %s", *words.items, strerror(error ?: errno));
    if (WIFSIGNALED(status))
        fail("%s: %s", *words.items, strsignal(WTERMSIG(status)));
    if (status != 0)
        exit(1);
    posix_spawn_file_actions_destroy(&actions);
    free(words.items);
}
