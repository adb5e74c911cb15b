#include "tools/cloison/family.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/sys.h"
#include "tools/cloison/become.h"

/* Orphans that end sooner than this were only a little behind the program. */
#define QUIET_SECONDS 1
/* How long daemons get to end once they have been asked to. */
#define GRACE_SECONDS 10

static pid_t program;
static int program_status;

/* Returns whether any child is left. */
static bool reap(void)
{
    int status;
    pid_t ended;
    while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
        if (ended != program)
            continue;
        program = 0;
        program_status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    }
    return ended == 0;
}

/* Signals each child, or for signal 0 names it with `remark`. */
static void tell_children(int number, const char *remark)
{
    DIR *processes = opendir("/proc");
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        char path[PATH_MAX], line[128] = "";
        pid_t pid = (pid_t)text_number(entry->d_name);
        text_format(path, sizeof path, "/proc/%d/stat", pid);
        int fd = pid ? open(path, O_RDONLY) : -1;
        /* It reads "PID (NAME) STATE PARENT ...". */
        char *name_end = read(fd, line, sizeof line - 1) > 0 ? strrchr(line, ')') : NULL;
        close(fd);
        if (!name_end || (pid_t)text_number(name_end + strlen(") S ")) != getpid())
            continue;
        if (number)
            kill(pid, number);
        else
            say("process %.*s %s", (int)(name_end + 1 - line), line, remark);
    }
    if (processes)
        closedir(processes);
}

/* Returns a signal other than SIGCHLD, 0 once no child is left, or -1 when the time is up. */
static int await_children(const sigset_t *awaited, const struct timespec *patience)
{
    int number = SIGCHLD;
    while ((number == SIGCHLD || (number < 0 && errno == EINTR)) && reap())
        number = sigtimedwait(awaited, NULL, patience);
    return reap() ? number : 0;
}

/* `ending` is the signal that has asked the program to end, or 0. */
static void await_daemons(const sigset_t *awaited, int ending)
{
    if (!ending)
        ending = await_children(awaited, &(struct timespec){.tv_sec = QUIET_SECONDS});
    if (ending < 0)
        tell_children(0, "is still running, so learning goes on until it ends; SIGINT or SIGTERM "
                         "to this command ends both");
    /* Most daemons take SIGHUP for an order to read their settings again. */
    for (; ending < 0 || ending == SIGHUP; ending = await_children(awaited, NULL))
        if (ending == SIGHUP)
            tell_children(SIGHUP, NULL);
    if (!ending)
        return;
    tell_children(ending, NULL);
    if (await_children(awaited, &(struct timespec){.tv_sec = GRACE_SECONDS}))
        tell_children(0, "is still running, and what it does from now on is not learned");
}

int family_run(struct session *session, char **command)
{
    /* Stopping the program, as one does a server, must not lose what it has shown. */
    static const int passed[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGCHLD};
    sigset_t awaited, all, before;
    sigemptyset(&awaited);
    for (size_t i = 0; i < COUNT_OF(passed); i++)
        sigaddset(&awaited, passed[i]);
    sigprocmask(SIG_BLOCK, &awaited, &before);
    void (*on_child)(int) = signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    program = fork();
    if (program < 0)
        refuse("cannot run %s: %s", command[0], strerror(errno));
    if (program == 0) {
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &before, NULL);
        become(session, command, NULL);
    }
    int ending = 0;
    while (reap() && program) {
        int number = sigwaitinfo(&awaited, NULL);
        if (number > 0 && number != SIGCHLD) {
            kill(program, number);
            ending = number == SIGHUP ? ending : number;
        }
    }
    if (reap())
        await_daemons(&awaited, ending);
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    return program_status;
}
