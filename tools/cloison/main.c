/* The `cloison` command. It starts programs itself, and hands the rest to other programs. */
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/text.h"
#include "formats/session.h"
#include "tools/cloison/gdb.h"
#include "tools/cloison/run.h"
#include "tools/lib/helper_words.h"

#define INSPECT_PATH "/libexec/cloison/cloison-inspect"

static const char usage[] =
    "usage: cloison COMMAND [ARGUMENT]...\n"
    "\n"
    "  run      run a program with each library in its own compartment\n"
    "  learn    run a program, and write a policy that allows what it used\n"
    "  check    validate policies, against a program if one is named\n"
    "  graph    show who imports what from whom\n"
    "  prepare  analyse programs ahead of time, for a sandbox, a chroot or a read-only root\n"
    "  gdb      debug a program, a process or a core file across its compartments\n"
    "  doctor   say what this machine can enforce\n"
    "\n"
    "`cloison COMMAND --help` lists a command's options; `cloison --version` prints the version.\n";

void print_and_exit(const char *text)
{
    if (fputs(text, stdout) == EOF || fflush(stdout) != 0)
        refuse("standard output: %s", strerror(errno));
    exit(0);
}

static const char *find_home(void)
{
    /* This takes one system call, where realpath takes one for each folder. */
    char link[PATH_MAX] = "";
    ssize_t length =
        readlink("/proc/self/exe", link, sizeof link - 1) - (ssize_t)strlen(FRONT_PATH);
    char *self = length >= 0 && strcmp(link + length, FRONT_PATH) == 0
                     ? strdup(link)
                     : realpath((const char *)getauxval(AT_EXECFN), NULL);
    if (!self)
        self = realpath("/proc/self/exe", NULL);
    if (!self)
        refuse("cannot find where Cloison is installed: %s", strerror(errno));
    return dirname(dirname(self));
}

/*
 * The loader's variables are meant for the program under study, and must not load its libraries
 * into our tool.
 */
static void set_loader_variables_aside(void)
{
    static const char *const renamed[] = {"CLOISON_LD_LIBRARY_PATH", "CLOISON_LD_PRELOAD",
                                          "CLOISON_GLIBC_TUNABLES"};
    for (size_t i = 0; i < sizeof renamed / sizeof *renamed; i++) {
        const char *name = text_after(renamed[i], "CLOISON_"), *value = getenv(name);
        if (value)
            setenv(renamed[i], value, 1);
        unsetenv(name);
    }
    unsetenv("LD_AUDIT");
}

void hand_over(const char *tool, char **arguments)
{
    char path[PATH_MAX];
    text_format(path, sizeof path, "%s%s", find_home(), tool);
    set_loader_variables_aside();
    execv(path, arguments);
    refuse("cannot run %s: %s", path, strerror(errno));
}

int main(int count, char **arguments)
{
    if (count < 2)
        refuse("no command was given; `cloison --help` lists them");
    const char *command = arguments[1];
    if (strcmp(command, "run") == 0)
        run(find_home(), count - 1, arguments + 1);
    if (strcmp(command, "learn") == 0)
        learn(find_home(), count - 1, arguments + 1);
    if (strcmp(command, "check") == 0 || strcmp(command, "graph") == 0 ||
        strcmp(command, "prepare") == 0)
        hand_over(INSPECT_PATH, arguments);
    if (strcmp(command, "gdb") == 0)
        debug_in_gdb(find_home(), count - 1, arguments + 1);
    if (strcmp(command, "doctor") == 0)
        hand_over(HELPER_PATH, arguments);
    if (strcmp(command, "--help") == 0 || strcmp(command, "-h") == 0)
        print_and_exit(usage);
    if (strcmp(command, "--version") == 0)
        print_and_exit(VERSION_LINE);
    refuse("unknown command '%s'; `cloison --help` lists them", command);
}
