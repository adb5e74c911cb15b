#include "tools/cloison-ld/lld.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "policy/files/memory.h"
#include "tools/cloison-ld/files.h"
#include "tools/cloison-ld/report.h"

/* Well under the least room that Linux gives a command line. */
#define LONGEST_COMMAND_BYTES 65536

/* The folder of --print-dir has an ld.lld too, and may be on PATH. */
static bool is_other_program(const char *path)
{
    struct stat self, other;
    if (stat(path, &other) != 0 || !S_ISREG(other.st_mode) || access(path, X_OK) != 0)
        return false;
    return stat("/proc/self/exe", &self) != 0 || self.st_dev != other.st_dev ||
           self.st_ino != other.st_ino;
}

static const char *find_lld(void)
{
    const char *name = getenv("CLOISON_LLD");
    name = name && *name ? name : "ld.lld";
    if (strchr(name, '/') && is_other_program(name))
        return name;
    const char *folder = strchr(name, '/') ? "" : getenv("PATH") ?: "/usr/bin";
    while (*folder) {
        int length = (int)strcspn(folder, ":");
        char *path = policy_format("%.*s%s%s", length, folder, length ? "/" : "", name);
        if (is_other_program(path))
            return path;
        free(path);
        folder += length + (folder[length] == ':');
    }
    fatal("cannot find %s; install lld, or give its path in CLOISON_LLD", name);
}

static void write_response_file(const char *path, const name_list *arguments)
{
    FILE *file = start_writing(path);
    list_each (argument, arguments) {
        fputc('"', file);
        for (const char *at = *argument; *at; at++) {
            if (*at == '"' || *at == '\\')
                fputc('\\', file);
            fputc(*at, file);
        }
        fputs("\"\n", file);
    }
    finish_writing(file, path);
}

static name_list make_command(const name_list *arguments, const char *const *more)
{
    name_list command = {0};
    size_t bytes = 0;
    /* lld chooses its dialect by this name. */
    list_add(&command, "ld.lld");
    list_each (argument, arguments) {
        list_add(&command, *argument);
        bytes += strlen(*argument) + 1 + sizeof *argument;
    }
    if (bytes > LONGEST_COMMAND_BYTES) {
        write_response_file(scratch_path(SCRATCH_ARGUMENTS), arguments);
        command.count = 1;
        list_add(&command, policy_format("@%s", scratch_path(SCRATCH_ARGUMENTS)));
    }
    for (; *more; more++)
        list_add(&command, *more);
    list_add(&command, NULL);
    return command;
}

static bool spawn(name_list command, const posix_spawn_file_actions_t *actions)
{
    const char *path = find_lld();
    pid_t child;
    int status = posix_spawn(&child, path, actions, NULL, (char **)command.items, environ);
    free(command.items);
    if (status != 0)
        fatal("cannot run %s: %s", path, strerror(status));
    if (waitpid(child, &status, 0) < 0)
        fatal("cannot wait for %s: %s", path, strerror(errno));
    if (WIFSIGNALED(status))
        report_error("%s was killed: %s", path, strsignal(WTERMSIG(status)));
    return status == 0;
}

bool lld_run(const name_list *arguments, const char *const *more)
{
    return spawn(make_command(arguments, more), NULL);
}

bool lld_run_quietly(const name_list *arguments, const char *const *more)
{
    posix_spawn_file_actions_t actions;
    int flags = O_WRONLY | O_CREAT | O_TRUNC;
    if (posix_spawn_file_actions_init(&actions) ||
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, scratch_path(SCRATCH_STDOUT),
                                         flags, S_IRUSR | S_IWUSR) ||
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, scratch_path(SCRATCH_STDERR),
                                         flags, S_IRUSR | S_IWUSR))
        fatal("out of memory");
    bool succeeded = spawn(make_command(arguments, more), &actions);
    posix_spawn_file_actions_destroy(&actions);
    return succeeded;
}

void lld_fail(void)
{
    fputs(read_text(scratch_path(SCRATCH_STDERR)), stderr);
    exit(EXIT_FAILURE);
}
