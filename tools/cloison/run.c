/* Turns the options of `cloison run` into a session, and becomes the program. */
#include "tools/cloison/run.h"

#include <getopt.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/sys.h"
#include "base/text.h"
#include "launch/cache_folder.h"
#include "launch/helper.h"
#include "launch/launch.h"

#define DEFAULT_SEARCH_PATH "/bin:/usr/bin"

static const char usage[] =
    "usage: cloison run [OPTION]... [--] PROGRAM [ARGUMENT]...\n"
    "\n"
    "Runs PROGRAM with itself and each of its libraries in a compartment of its own.\n"
    "\n"
    "  --policy FILE   group libraries and limit what they may use; may be repeated\n"
    "  --audit         report each distinct violation once, and let it pass\n"
    "  --stats FILE    write the count of crossings as JSON; %p in FILE gives one per process\n"
    "  --trace FILE    write a line for each crossing\n"
    "  --no-follow     run the programs that PROGRAM executes without compartments\n"
    "  --help          print this text\n"
    "  --version       print the version\n"
    "\n"
    "The exit status is PROGRAM's, or 125 if Cloison fails, 126 if PROGRAM cannot be run,\n"
    "and 127 if it is not found.\n";

static void *checked(void *memory)
{
    if (!memory)
        refuse("%s", strerror(ENOMEM));
    return memory;
}

/* The program may change its folder before the file is used. */
static void make_absolute(char *absolute, const char *path)
{
    char folder[PATH_MAX] = "";
    if (*path != '/' && !getcwd(folder, sizeof folder))
        refuse("%s: the current folder: %s", path, strerror(errno));
    if (!text_format(absolute, PATH_MAX, "%s%s%s", folder, *folder ? "/" : "", path))
        refuse("%s: %s", path, strerror(ENAMETOOLONG));
}

static void take_file(char *absolute, const char *option)
{
    if (!*optarg)
        refuse("%s needs the name of a file", option);
    if (*absolute)
        refuse("%s may be given only once", option);
    make_absolute(absolute, optarg);
}

static enum heap_kind heap_named(const char *name)
{
    if (strcmp(name, "colored") != 0 && strcmp(name, "quarantine") != 0)
        refuse("--heap %s: the choices are colored and quarantine", name);
    return strcmp(name, "colored") == 0 ? HEAP_COLORED : HEAP_QUARANTINE;
}

/* Adds each policy to `policies`, and leaves optind at the program. */
static void read_options(struct session *session, const char **policies, int count, char **words)
{
    static const struct option options[] = {{"policy", required_argument, NULL, 'p'},
                                            {"audit", no_argument, NULL, 'a'},
                                            {"stats", required_argument, NULL, 's'},
                                            {"trace", required_argument, NULL, 't'},
                                            {"no-follow", no_argument, NULL, 'n'},
                                            {"heap", required_argument, NULL, 'H'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'v'},
                                            {0}};
    for (int option; (option = getopt_long(count, words, "+:h", options, NULL)) != -1;) {
        switch (option) {
        case 'p':
            *policies++ = optarg;
            break;
        case 'a':
            session->audit = true;
            break;
        case 's':
            take_file(session->stats, "--stats");
            break;
        case 't':
            take_file(session->trace.path, "--trace");
            break;
        case 'n':
            session->follow = false;
            break;
        case 'H':
            session->heap = heap_named(optarg);
            break;
        case 'h':
            print_and_exit(usage);
        case 'v':
            print_and_exit(VERSION_LINE);
        case ':':
            refuse("%s needs a value", words[optind - 1]);
        default:
            if (optopt && text_after(words[optind - 1], "--") && strchr(words[optind - 1], '='))
                refuse("%s: this option takes no value", words[optind - 1]);
            if (optopt)
                refuse("unknown option '-%.*s'; `cloison run --help` lists them", 1,
                       &(char){(char)optopt});
            refuse("unknown option '%s'; `cloison run --help` lists them", words[optind - 1]);
        }
    }
    if (optind == count)
        refuse("no program was named; `cloison run --help` shows how");
}

/* The helper reads the files; `request` is its command line. */
static struct session *append_policy(struct session *session, const char *const *request)
{
    struct bytes table = helper_run(session, request, -1);
    session->policy_size = table.size;
    session = checked(realloc(session, sizeof *session + table.size));
    memcpy(session + 1, table.start, table.size);
    return session;
}

/* The descriptor that a name such as /dev/stderr stands for, or -1. */
static int descriptor_named(const char *path)
{
    const char *number = text_after(path, "/dev/fd/") ? text_after(path, "/dev/fd/")
                                                      : text_after(path, "/proc/self/fd/");
    if (number)
        return (int)text_number(number);
    return strcmp(path, "/dev/stdout") == 0   ? STDOUT_FILENO
           : strcmp(path, "/dev/stderr") == 0 ? STDERR_FILENO
                                              : -1;
}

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

static void protect_input(const struct session *session, const char *input)
{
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

static _Noreturn void become(struct session *session, char **command)
{
    struct launch *launch = checked(calloc(1, launch_size(environ)));
    char path[PATH_MAX];
    long error = find_program(&launch->program, command[0], path);
    if (!error && launch->program.is_privileged) {
        launch->program.refusal = "it is set-uid or set-gid, or has file capabilities";
        error = -EPERM;
    }
    protect_input(session, path);
    refuse_to_overwrite(session->stats, session->trace.path);
    if (!error && *session->trace.path)
        open_trace(&session->trace);
    if (!error)
        error = launch_prepare(launch, session, environ);
    if (!error && *session->stats && launch->program.is_static)
        report_one_compartment(session, text_file_name(launch->program.path));
    if (!error)
        error = sys(execve, path, command, launch->environment);
    cannot_run(&launch->program, path, error);
}

void run(const char *home, int count, char **arguments)
{
    struct session *session = checked(calloc(1, sizeof *session));
    session->magic = SESSION_MAGIC;
    session->version = SESSION_VERSION;
    session->follow = true;
    session->first_pid = getpid();
    text_format(session->home, sizeof session->home, "%s", home);
    if (strpbrk(home, ":$"))
        refuse("%s: the system's loader cannot load the runtime from a path with ':' or '$'", home);

    const char **request = checked(calloc((size_t)count + 2, sizeof *request));
    request[0] = "cloison-helper";
    request[1] = "policy";
    read_options(session, request + 2, count, arguments);
    for (const char **policy = request + 2; *policy; policy++)
        protect_input(session, *policy);
    if (request[2])
        session = append_policy(session, request);
    free(request);

    char cache[PATH_MAX];
    cache_folder(cache, sizeof cache);
    if (*cache)
        make_absolute(session->cache, cache);
    become(session, arguments + optind);
}
