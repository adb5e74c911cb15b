/*
 * Runs the jobs of job.sh in the emulated machine. Each line of input names a job's folder.
 * This is not a script because an emulated shell takes longer to start than most jobs take.
 */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CANNOT_START = 125,
    NOT_FOUND = 127,
    SIGNALLED = 128
};

static void open_as(int descriptor, const char *name, int flags)
{
    int file = open(name, flags, 0600);
    if (file < 0 || dup2(file, descriptor) < 0)
        err(CANNOT_START, "%s", name);
    close(file);
}

/* NULL after the last. */
static char *next_field(FILE *request)
{
    char *field = NULL;
    size_t size = 0;
    return getdelim(&field, &size, '\0', request) < 0 ? NULL : field;
}

static void set_limit(int resource, const char *kib)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = strcmp(kib, "unlimited") == 0 ? RLIM_INFINITY : strtoul(kib, NULL, 10) * 1024;
    if (setrlimit(resource, &limit) != 0)
        err(CANNOT_START, "a limit of %s", kib);
}

static _Noreturn void become_command(void)
{
    open_as(STDERR_FILENO, "err", O_WRONLY | O_APPEND);
    open_as(STDOUT_FILENO, "out", O_WRONLY | O_APPEND);
    open_as(STDIN_FILENO, "in", O_RDONLY);
    FILE *request = fopen("request", "re");
    if (!request)
        err(CANNOT_START, "request");
    umask(strtoul(next_field(request), NULL, 8));
    set_limit(RLIMIT_CORE, next_field(request));
    set_limit(RLIMIT_STACK, next_field(request));
    char *folder = next_field(request);
    if (chdir(folder) != 0)
        err(CANNOT_START, "%s", folder);

    size_t count = strtoul(next_field(request), NULL, 10);
    char **words = calloc(count + 1, sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = next_field(request);
    clearenv();
    for (char *variable; (variable = next_field(request));)
        putenv(variable);
    if (count == 0)
        errx(CANNOT_START, "there is no command");
    execvp(words[0], words);
    err(NOT_FOUND, "%s", words[0]);
}

static _Noreturn void run_job(const char *folder)
{
    signal(SIGCHLD, SIG_DFL);
    setsid();
    if (chdir(folder) != 0)
        err(CANNOT_START, "%s", folder);
    pid_t command = fork();
    if (command == 0)
        become_command();
    int status = W_EXITCODE(CANNOT_START, 0);
    if (command > 0)
        waitpid(command, &status, 0);
    dprintf(creat("status", 0600), "%d\n",
            WIFSIGNALED(status) ? SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status));
    _exit(0);
}

int main(void)
{
    char *line = NULL;
    size_t size = 0;
    signal(SIGCHLD, SIG_IGN);
    dprintf(STDIN_FILENO, "ready\n");
    for (ssize_t length; (length = getline(&line, &size, stdin)) > 0;) {
        line[length - 1] = '\0';
        pid_t child = fork();
        if (child == 0)
            run_job(line);
        if (child < 0)
            err(CANNOT_START, "fork");
    }
}
