/* `cloison learn`: runs the program as a child that notes what it needs, then writes the policy. */
#include <getopt.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/sys.h"
#include "base/text.h"
#include "launch/helper.h"
#include "policy/lessons.h"
#include "tools/cloison/collector.h"
#include "tools/cloison/family.h"
#include "tools/cloison/options.h"
#include "tools/cloison/run.h"
#include "tools/lib/has_keys.h"

static const char usage[] =
    "usage: cloison learn [--policy FILE]... -o FILE [--] PROGRAM [ARGUMENT]...\n"
    "       cloison learn [--policy FILE]... -o FILE --from-log FILE [--program NAME]\n"
    "\n"
    "Runs PROGRAM with nothing denied, and writes a policy that allows what it used.\n"
    "It waits for the daemons that PROGRAM leaves behind too.\n"
    "\n"
    "  -o FILE         the policy to write; what it already holds is kept, so runs add up\n"
    "  --policy FILE   start from this policy, and learn for the compartments that it restricts\n"
    "                  or protects; if there are none, for every library, which it then confines\n"
    "                  if this machine has protection keys\n"
    "  --from-log FILE add what `cloison run --audit --log FILE` let pass, and run nothing\n"
    "  --program NAME  take from the log only the reports of this program\n"
    "  --help          print this text\n"
    "\n"
    "The exit status is PROGRAM's, as for `cloison run`.\n";

/* Either may be NULL. */
struct log_choice {
    const char *file, *program;
};

static struct log_choice read_options(char *output, const char **policies, int count, char **words)
{
    static const struct option options[] = {
        {"policy", required_argument, NULL, 'p'},   {"output", required_argument, NULL, 'o'},
        {"from-log", required_argument, NULL, 'l'}, {"program", required_argument, NULL, 'n'},
        {"help", no_argument, NULL, 'h'},           {0}};
    const char *log = NULL, *program = NULL;
    for (int option; (option = getopt_long(count, words, "+:ho:", options, NULL)) != -1;) {
        if (option == 'p')
            *policies++ = optarg;
        else if (option == 'o')
            take_file(output, "-o");
        else if (option == 'l' && !log)
            log = optarg;
        else if (option == 'l')
            refuse("--from-log may be given only once; join the logs with cat");
        else if (option == 'n' && !program)
            program = optarg;
        else if (option == 'n')
            refuse("--program may be given only once");
        else if (option == 'h')
            print_and_exit(usage);
        else
            refuse_option(option, words);
    }
    if (log && optind < count)
        refuse("--from-log runs no program, so '%s' is one word too many", words[optind]);
    if (program && !log)
        refuse("--program needs --from-log");
    if (!*output || (!log && optind == count))
        refuse("learn needs -o FILE and a program or a log; `cloison learn --help` shows how");
    return (struct log_choice){log && strcmp(log, "-") == 0 ? "/dev/stdin" : log, program};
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

/* This run may call untried libraries, so they must be apart. A `files` pattern claims none. */
static void release_untried(const struct policy_table *table, const char *output)
{
    for (uint32_t i = 0; table && i < table->patterns.count; i++) {
        struct policy_pattern *pattern = (struct policy_pattern *)policy_patterns(table) + i;
        if (!pattern->is_untried || strcmp(policy_string(table, pattern->place.file), output) != 0)
            continue;
        /* On its own it would be merely confined. */
        const struct policy_compartment *group = &policy_compartments(table)[pattern->owner];
        if (!policy_has(group, POLICY_CAGED) && !policy_has(group, POLICY_PRIVATE))
            pattern->list = POLICY_FILES;
    }
}

/* The helper finds the table that the run used at the start of the lessons. */
static int begin_lessons(const struct session *session)
{
    size_t size = sizeof session->policy_size;
    int fd = memfd_create("cloison-lessons", MFD_CLOEXEC);
    if (fd < 0 || write(fd, &session->policy_size, size) != (ssize_t)size ||
        write(fd, session + 1, session->policy_size) != (ssize_t)session->policy_size ||
        fcntl(fd, F_SETFL, O_APPEND) != 0)
        refuse("cannot keep what the run needs: %s", strerror(errno));
    return fd;
}

void learn_set_up(struct session *session, bool learns_libraries)
{
    session->audit = session->is_learning = true;
    session->learns_libraries = learns_libraries;
    session->learns_confinement =
        learns_libraries && !filter_kills_for_keys(session) && sys_has_protection_keys();
    if (learns_libraries && !session->learns_confinement)
        say("this machine has no protection keys, so no library will be confined");
}

void learn(const char *home, int count, char **arguments)
{
    char output[PATH_MAX] = "";
    const char **policies = checked(calloc((size_t)count, sizeof *policies));
    struct log_choice log = read_options(output, policies, count, arguments);
    struct session *session = add_earlier_output(session_new(home), policies, output);
    if (!log.file)
        learn_set_up(session, !restricts_anyone(session_policy(session), output));
    if (session->learns_confinement)
        release_untried(session_policy(session), output);
    int lessons = begin_lessons(session), status = 0;
    if (!log.file) {
        static const char confining[] = {NOTED_CONFINING, 0, 0, 0, 0};
        if (session->learns_confinement &&
            write(lessons, confining, sizeof confining) != sizeof confining)
            refuse("cannot keep what the run needs: %s", strerror(errno));
        collector_start_lessons(session, lessons);
        off_t before = lseek(lessons, 0, SEEK_END);
        status = family_run(session, arguments + optind);
        if (status >= EXIT_CLOISON_FAILED && status <= EXIT_NOT_FOUND &&
            lseek(lessons, 0, SEEK_END) == before)
            exit(status);
    }
    helper_run(session,
               (const char *[]){"cloison-helper", "learn", output, log.file, log.program, NULL},
               lessons);
    exit(status);
}
