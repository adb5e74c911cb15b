/* `cloison doctor`: tries each thing that Cloison relies on, and says what follows. */
#include <cjson/cJSON.h>
#include <gnu/libc-version.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/sys.h"
#include "base/text.h"
#include "formats/session.h"
#include "tools/cloison-helper/cache.h"
#include "tools/cloison-helper/commands.h"
#include "tools/lib/cache_folder.h"
#include "tools/lib/has_keys.h"
#include "tools/lib/output.h"

#define OLDEST_GLIBC "2.34"

static const char usage[] = "usage: cloison doctor\n\n"
                            "Says what this machine can enforce. The exit status is 1 if programs\n"
                            "cannot be run in compartments here.\n";

static void row(const char *subject, bool works, const char *detail)
{
    printf("%-24s %-4s %s\n", subject, works ? "yes" : "no", detail);
}

/* Runs `cloison run OPTION... -- cloison-helper doctor WORD`, and returns its wait status. */
static int trial(const char *option, const char *policy, const char *word)
{
    char self[PATH_MAX] = "", home[PATH_MAX], front[PATH_MAX];
    int pipe_ends[2], status = -1;
    if (!realpath("/proc/self/exe", self) || pipe(pipe_ends) != 0)
        return status;
    text_format(home, sizeof home, "%s", self);
    text_format(front, sizeof front, "%s" FRONT_PATH, dirname(dirname(dirname(home))));
    write_whole(pipe_ends[1], policy, strlen(policy));
    close(pipe_ends[1]);
    pid_t child = fork();
    if (child == 0) {
        int nowhere = open("/dev/null", O_WRONLY);
        dup2(pipe_ends[0], STDIN_FILENO);
        dup2(nowhere, STDOUT_FILENO);
        if (*policy)
            dup2(nowhere, STDERR_FILENO);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        execl(front, "cloison", "run", option, "--", self, "doctor", word, NULL);
        _exit(EXIT_NOT_FOUND);
    }
    close(pipe_ends[0]);
    waitpid(child, &status, 0);
    return status;
}

static bool is_stopped_by(const char *policy, const char *word)
{
    int status = trial("--policy=/dev/stdin", policy, word);
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT;
}

static void check_cache(void)
{
    char folder[PATH_MAX], probe[PATH_MAX], detail[PATH_MAX + 64];
    cache_folder(folder, sizeof folder);
    text_format(probe, sizeof probe, "%s/probe", folder);
    bool works = *folder && cache_begin(probe) >= 0;
    text_format(detail, sizeof detail, "%s%s", *folder ? folder : "HOME is not set",
                works ? "" : ": every start analyses each library again");
    row("cache", works, detail);
}

/* Reads a block that a library has allocated. */
static int trespass(void)
{
    return *(volatile char *)cJSON_CreateNull();
}

int command_doctor(char **words)
{
    if (words[0] && strcmp(words[0], "--trespass") == 0)
        return trespass();
    if (words[0] && strcmp(words[0], "--help") != 0)
        refuse("doctor takes no arguments");
    if (words[0])
        return fputs(usage, stdout) == EOF;

    char detail[128];
    bool is_recent = strverscmp(gnu_get_libc_version(), OLDEST_GLIBC) >= 0;
    bool runs = is_recent && trial("--no-follow", "", "--help") == 0;
    bool enforces = runs && is_stopped_by("{\"acls\": [{\"subject\": \"cloison-helper\", "
                                          "\"permissions\": \"r\", \"symbols\": [\"*\"]}]}",
                                          "--help");
    bool filters =
        runs && is_stopped_by("{\"syscalls\": [{\"subject\": \"cloison-helper\", \"allow\": []}]}",
                              "--help");
    bool isolates = runs && sys_has_protection_keys() &&
                    is_stopped_by("{\"compartments\": {\"json\": {\"libraries\": "
                                  "[\"libcjson.so*\"], \"private\": true}}}",
                                  "--trespass");
    bool counts = runs && trial("--stats=/dev/null", "", "--help") == 0;
    text_format(detail, sizeof detail, "%s; 2.35 or later is needed, or the 2.34 of RHEL 9",
                gnu_get_libc_version());

    puts("Enforced, as tried just now:");
    row("compartments", runs, "separate stacks, cleared registers, trusted returns");
    row("ACLs", enforces, "on calls and imports");
    row("system-call limits", filters, "syscalls; needs Syscall User Dispatch");
    row("heap protection", runs && trial("--heap=colored", "", "--help") == 0, "--heap");
    row("memory isolation", isolates, "confined, private, shares; needs protection keys");
    puts("\nThis machine:");
    row("glibc", is_recent, detail);
    row("--stats", counts, "needs System V shared memory and pidfd_open");
    check_cache();
    row("protection keys", sys_has_protection_keys(),
        "without them, a policy that needs them is refused");
    return enforces ? 0 : 1;
}
