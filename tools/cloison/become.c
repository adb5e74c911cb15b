#include "tools/cloison/become.h"

#include <alloca.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/sys.h"
#include "base/text.h"
#include "launch/helper.h"
#include "launch/launch.h"
#include "launch/log_file.h"
#include "launch/mailbox.h"
#include "tools/cloison/collector.h"
#include "tools/cloison/options.h"
#include "tools/cloison/run.h"

#define DEFAULT_SEARCH_PATH "/bin:/usr/bin"
#define MACHINE_PATH "/libexec/cloison/cloison-machine"

static void open_trace(struct log_file *trace)
{
    int named = descriptor_named(trace->path);
    int fd =
        named >= 0 ? dup(named) : open(trace->path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0666);
    long error = fd < 0 ? -errno : log_file_adopt(trace, fd);
    if (error)
        refuse("%s: cannot write the trace: %s", trace->path, strerror((int)-error));
    /* A pipe has no name of its own. */
    char resolved[PATH_MAX];
    if (realpath(trace->path, resolved))
        text_format(trace->path, sizeof trace->path, "%s", resolved);
    else
        text_format(trace->path, sizeof trace->path, "/proc/%d/fd/%d", getpid(), trace->fd);
}

static void refuse_to_overwrite(const char *output, const char *other)
{
    struct stat left, right;
    if (!*output || descriptor_named(output) >= 0)
        return;
    bool exists = stat(output, &left) == 0;
    if (exists ? S_ISREG(left.st_mode) && stat(other, &right) == 0 && left.st_dev == right.st_dev &&
                     left.st_ino == right.st_ino
               : strcmp(output, other) == 0)
        refuse("%s: it is named twice, and writing the report would destroy it", output);
}

char log_destination[PATH_MAX];

void protect_input(const struct session *session, const char *input)
{
    if (*log_destination == '/')
        refuse_to_overwrite(log_destination, input);
    refuse_to_overwrite(session->stats, input);
    refuse_to_overwrite(session->trace.path, input);
}

/* Searches as execvp(3) does. */
static long find_program(struct program *program, const char *name, char *path)
{
    if (strchr(name, '/') || !*name) {
        text_format(path, PATH_MAX, "%s", name);
        return program_inspect(program, AT_FDCWD, name, 0);
    }
    const char *folder = getenv("PATH");
    folder = folder ? folder : DEFAULT_SEARCH_PATH;
    for (long worst = -ENOENT;; folder++) {
        int length = (int)strcspn(folder, ":");
        text_format(path, PATH_MAX, "%.*s%s%s", length, folder, length ? "/" : "", name);
        long error = program_inspect(program, AT_FDCWD, path, 0);
        bool is_here = program->refusal || strcmp(program->path, path) != 0;
        if (is_here || (error != -ENOENT && error != -ENOTDIR && error != -EACCES))
            return error;
        worst = error == -EACCES ? error : worst;
        folder += length;
        if (!*folder) {
            text_format(path, PATH_MAX, "%s", name);
            text_format(program->path, PATH_MAX, "%s", name);
            return worst;
        }
    }
}

static _Noreturn void cannot_run(const struct program *program, const char *path, long error)
{
    const char *cause = program->refusal    ? program->refusal
                        : error == -ENOEXEC ? "it is neither an ELF program nor a #! script"
                                            : strerror((int)-error);
    if (strcmp(program->path, path) == 0)
        say("cannot run %s: %s", path, cause);
    else
        say("cannot run %s: its interpreter %s: %s", path, program->path, cause);
    exit(error == -ENOENT    ? EXIT_NOT_FOUND
         : error == -ELIBACC ? EXIT_CLOISON_FAILED
                             : EXIT_CANNOT_RUN);
}

/* No runtime is loaded into a static program, and its report is known beforehand. */
static void report_one_compartment(const struct session *session, const char *name)
{
    char pid[16];
    text_format(pid, sizeof pid, "%d", session->first_pid);
    const char *request[] = {"cloison-helper", "report-static", session->stats, pid, name, NULL};
    helper_run(session, request, -1);
}

static _Noreturn void become_machine(const struct session *session, const char *path,
                                     char **command, const char *emulator)
{
    int fd = memfd_create("session", 0);
    ssize_t size = (ssize_t)(sizeof *session + session->policy_size);
    if (fd < 0 || write(fd, session, size) != size)
        refuse("cannot hand %s to the capability machine: %s", path, strerror(errno));
    if (*session->trace.path)
        log_file_set_inherited(&session->trace, true);
    char option[64];
    text_format(option, sizeof option, "--session=/proc/self/fd/%d", fd);
    const char *const start[] = {"cloison-machine", "run", option, "--emulator", emulator};
    size_t count = 0, used = COUNT_OF(start) - (emulator ? 0 : 2);
    while (command[count])
        count++;
    const char **words = checked(calloc(used + count + 2, sizeof *words));
    memcpy(words, start, used * sizeof *words);
    words[used++] = "--";
    words[used++] = path;
    memcpy(words + used, command + 1, count * sizeof *words);
    hand_over(MACHINE_PATH, (char **)words);
}

void become(struct session *session, char **command, const char *emulator)
{
    /* On the stack, whose pages the options have touched already. */
    struct launch *launch = memset(alloca(launch_size(environ)), 0, sizeof *launch);
    session->first_pid = getpid();
    char path[PATH_MAX];
    long error = find_program(&launch->program, command[0], path);
    if (!error && launch->program.is_privileged) {
        launch->program.refusal = "it is set-uid or set-gid, or has file capabilities";
        error = -EPERM;
    }
    protect_input(session, path);
    refuse_to_overwrite(session->stats, session->trace.path);
    refuse_to_overwrite(session->stats, log_destination);
    refuse_to_overwrite(session->trace.path, log_destination);
    bool is_for_machine = launch->program.is_pure_capability &&
                          (!session->is_learning || *log_destination) &&
                          strcmp(launch->program.path, path) == 0;
    if (!error && emulator)
        refuse("--emulator: %s is not a Morello or CHERI-RISC-V pure-capability program", path);
    if (is_for_machine && *log_destination)
        refuse("--log: %s is for the capability machine, which reports on standard error only",
               path);
    if (is_for_machine && session->folder_size)
        refuse("--policy-dir: %s is for the capability machine, which takes only --policy", path);
    if (!error && *log_destination)
        collector_start_log(session, log_destination);
    mailbox_arrive(session, path);
    if ((!error || is_for_machine) && *session->trace.path)
        open_trace(&session->trace);
    if (is_for_machine)
        become_machine(session, path, command, emulator);
    if (!error)
        error = launch_prepare(launch, session, command, environ);
    if (!error && session_needs_keys(session, &launch->start) && filter_kills_for_keys(session)) {
        launch_cancel(launch, session);
        refuse("the policy needs protection keys, but a seccomp filter forbids pkey_alloc; add "
               "@pkey to SystemCallFilter=");
    }
    if (!error && *session->stats && launch->program.is_static)
        report_one_compartment(session, text_file_name(launch->program.path));
    if (!error) {
        error = sys(execve, path, command, launch->environment);
        launch_cancel(launch, session);
    }
    cannot_run(&launch->program, path, error);
}
