/* `cloison learn`: runs the program as a child that notes what it needs, then writes the policy. */
#include <getopt.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/sys.h"
#include "base/text.h"
#include "launch/helper.h"
#include "launch/log_file.h"
#include "tools/cloison/become.h"
#include "tools/cloison/collector.h"
#include "tools/cloison/options.h"
#include "tools/cloison/run.h"

static const char usage[] =
    "usage: cloison learn [--policy FILE]... -o FILE [--] PROGRAM [ARGUMENT]...\n"
    "\n"
    "Runs PROGRAM with nothing denied, and writes a policy that allows what it used.\n"
    "\n"
    "  -o FILE         the policy to write; what it already holds is kept, so runs add up\n"
    "  --policy FILE   start from this policy, and learn for the compartments that it restricts\n"
    "                  or protects; if there are none, for every library, which it then confines\n"
    "                  if this machine has protection keys\n"
    "  --help          print this text\n"
    "\n"
    "The exit status is PROGRAM's, as for `cloison run`.\n";

static pid_t program;

static void read_options(char *output, const char **policies, int count, char **words)
{
    static const struct option options[] = {{"policy", required_argument, NULL, 'p'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    for (int option; (option = getopt_long(count, words, "+:ho:", options, NULL)) != -1;) {
        if (option == 'p')
            *policies++ = optarg;
        else if (option == 'o')
            take_file(output, "-o");
        else if (option == 'h')
            print_and_exit(usage);
        else
            refuse_option(option, words);
    }
    if (!*output || optind == count)
        refuse("learn needs -o FILE and a program; `cloison learn --help` shows how");
}

/*
 * Rules from an earlier output do not count. They are known by their file, the absolute path
 * `output`.
 */
static bool restricts_anyone(const struct policy_table *table, const char *output)
{
    for (uint32_t i = 0; table && i < table->rules.count; i++) {
        const struct policy_rule *rule = &policy_rules(table)[i];
        if ((rule->kind == POLICY_ACL || rule->kind == POLICY_SYSCALL ||
             rule->kind == POLICY_PATH) &&
            strcmp(policy_string(table, rule->place.file), output) != 0)
            return true;
    }
    for (uint32_t i = 0; table && i < table->compartments.count; i++) {
        const struct policy_place *set_at = policy_compartments(table)[i].properties;
        for (int which = POLICY_CONFINED; which <= POLICY_PRIVATE; which++)
            if (set_at[which].line && strcmp(policy_string(table, set_at[which].file), output) != 0)
                return true;
    }
    return false;
}

/*
 * The descriptor stays open here, so that a child that has closed its own can open the file again.
 */
static void open_lessons(struct log_file *lessons)
{
    int fd = memfd_create("cloison-lessons", MFD_CLOEXEC);
    long error = fd < 0 || fcntl(fd, F_SETFL, O_APPEND) != 0 ? -errno : log_file_adopt(lessons, fd);
    if (error)
        refuse("cannot keep what the run needs: %s", strerror((int)-error));
    text_format(lessons->path, sizeof lessons->path, "/proc/%d/fd/%d", getpid(), lessons->fd);
}

/* An earlier run's groups and rules hold for this one too. */
static struct session *add_earlier_output(struct session *session, const char **policies,
                                          const char *output)
{
    struct stat earlier;
    bool exists = stat(output, &earlier) == 0;
    if (exists && !S_ISREG(earlier.st_mode))
        refuse("%s: the learned policy must go to a regular file", output);
    char folder[PATH_MAX];
    text_format(folder, sizeof folder, "%s", output);
    if (access(dirname(folder), W_OK) != 0)
        refuse("%s: cannot write the policy: %s", output, strerror(errno));
    size_t count = 0;
    while (policies[count])
        count++;
    policies[count] = exists && earlier.st_size > 0 ? output : NULL;
    return session_with_policies(session, policies);
}

/* The helper finds the table that the run used at the start of the lessons. */
static void begin_lessons(struct session *session)
{
    size_t size = sizeof session->policy_size;
    if (write(session->lessons.fd, &session->policy_size, size) != (ssize_t)size ||
        write(session->lessons.fd, session + 1, session->policy_size) !=
            (ssize_t)session->policy_size)
        refuse("cannot keep what the run needs: %s", strerror(errno));
}

static void pass_on(int number)
{
    kill(program, number);
}

static int run_program(struct session *session, char **command)
{
    sigset_t passed, before;
    sigfillset(&passed);
    sigprocmask(SIG_BLOCK, &passed, &before);
    void (*on_child)(int) = signal(SIGCHLD, SIG_DFL);
    program = fork();
    if (program < 0)
        refuse("cannot run %s: %s", command[0], strerror(errno));
    if (program == 0) {
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &before, NULL);
        become(session, command, NULL);
    }
    /* Stopping the program, as one does a server, must not lose what it has shown. */
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        signal(endings[i], pass_on);
    sigprocmask(SIG_SETMASK, &before, NULL);
    int status = 0;
    waitpid(program, &status, 0);
    sigprocmask(SIG_BLOCK, &passed, NULL);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void learn(const char *home, int count, char **arguments)
{
    char output[PATH_MAX] = "";
    const char **policies = checked(calloc((size_t)count, sizeof *policies));
    read_options(output, policies, count, arguments);
    struct session *session = add_earlier_output(session_new(home), policies, output);
    session->learns_libraries = !restricts_anyone(session_policy(session), output);
    session->learns_confinement =
        session->learns_libraries && !filter_kills_for_keys(session) && sys_has_protection_keys();
    if (session->learns_libraries && !session->learns_confinement)
        say("this machine has no protection keys, so no library will be confined");
    session->audit = true;
    open_lessons(&session->lessons);
    begin_lessons(session);
    collector_start_lessons(session, session->lessons.fd);

    off_t before = lseek(session->lessons.fd, 0, SEEK_END);
    int status = run_program(session, arguments + optind);
    bool has_run = status < EXIT_CLOISON_FAILED || status > EXIT_NOT_FOUND ||
                   lseek(session->lessons.fd, 0, SEEK_END) > before;
    if (has_run)
        helper_run(session, (const char *[]){"cloison-helper", "learn", output, NULL},
                   session->lessons.fd);
    exit(status);
}
