#include "tools/cloison-ld/files.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "policy/files/memory.h"
#include "tools/cloison-ld/report.h"
#include "tools/lib/input.h"

static const char *const scratch_names[SCRATCH_FILE_COUNT] = {
    "arguments", "stdout",       "stderr",  SCRATCH_PLAIN_NAME,
    "placed",    "placement.ld", "table.o", "dependencies"};
static char *scratch_folder;
static const char *scratch_paths[SCRATCH_FILE_COUNT];

static void remove_scratch(void)
{
    for (size_t i = 0; i < SCRATCH_FILE_COUNT; i++)
        unlink(scratch_paths[i]);
    rmdir(scratch_folder);
}

static void remove_scratch_and_die(int number)
{
    remove_scratch();
    raise(number);
}

static void make_scratch(void)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : P_tmpdir;
    scratch_folder = policy_format("%s/cloison-ld.XXXXXX", parent);
    if (!mkdtemp(scratch_folder))
        fatal("cannot make a temporary folder in %s: %s", parent, strerror(errno));
    for (size_t i = 0; i < SCRATCH_FILE_COUNT; i++)
        scratch_paths[i] = policy_format("%s/%s", scratch_folder, scratch_names[i]);
    atexit(remove_scratch);

    static const int signals[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    struct sigaction before, action = {.sa_handler = remove_scratch_and_die};
    action.sa_flags = SA_RESETHAND;
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
}

const char *scratch_path(enum scratch_file file)
{
    if (!scratch_folder)
        make_scratch();
    return scratch_paths[file];
}

char *read_text(const char *path)
{
    return read_text_or_fail(path, fatal);
}

FILE *start_writing(const char *path)
{
    FILE *file = fopen(path, "we");
    if (!file)
        fatal("cannot write %s: %s", path, strerror(errno));
    return file;
}

void finish_writing(FILE *file, const char *path)
{
    bool failed = ferror(file);
    if (fclose(file) != 0 || failed)
        fatal("cannot write %s: %s", path, strerror(errno));
}
