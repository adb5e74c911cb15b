#include "launch/helper.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/sys.h"
#include "base/text.h"

#define STACK_BYTES (32 * 1024UL)

struct job {
    char stacks[2][STACK_BYTES];
    char path[PATH_MAX + NAME_MAX];
    const char *const *arguments;
    int pipe[2], input;
    bool shows_memory;
    struct bytes output;
    long error;
    int status;
};

static int execute(void *argument)
{
    struct job *job = argument;
    char output[32], input[32];
    /* The descriptors keep their numbers: a policy may be /dev/fd/3. */
    sys(fcntl, job->pipe[1], F_SETFD, 0);
    sys(fcntl, job->input, F_SETFD, 0);
    text_format(output, sizeof output, HELPER_OUTPUT "=%d", job->pipe[1]);
    text_format(input, sizeof input, HELPER_INPUT "=%d", job->input);
    const char *environment[] = {output, input, NULL};
    job->error = sys(execve, job->path, job->arguments, environment);
    return EXIT_CLOISON_FAILED;
}

/* As formats/stack_request.h describes. The kernel does the reading, so no address can fault. */
static void show_memory(int socket)
{
    for (uintptr_t page = 0; sys(read, socket, &page, sizeof page) == sizeof page;)
        if (sys(write, socket, page, PAGE_BYTES) < 0 && sys(write, socket, "", 1) < 0)
            break;
    sys(close, socket);
}

/* A child that has executed a program always raises SIGCHLD, so this process stands between. */
static int supervise(void *argument)
{
    struct job *job = argument;
    sys_set_disposition(SIGCHLD, SIG_DFL);
    job->error = sys(pipe2, job->pipe, O_CLOEXEC);
    /* Unlike a pipe, a socket cannot be opened through /proc by another thread of the program's. */
    int sockets[2] = {-1, job->input};
    if (!job->error && job->shows_memory)
        job->error = sys(socketpair, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets);
    if (job->error)
        return 0;
    job->input = sockets[1];
    long helper = arch_vfork_onto(job->stacks[1] + STACK_BYTES, execute, job, SIGCHLD);
    sys(close, job->pipe[1]);
    if (job->shows_memory) {
        sys(close, sockets[1]);
        show_memory(sockets[0]);
    }
    if (!job->error)
        job->error = helper < 0 ? helper : bytes_read(&job->output, job->pipe[0]);
    sys(close, job->pipe[0]);
    long waited = sys(wait4, -1, &job->status, 0, NULL);
    if (!job->error && waited < 0)
        job->error = waited;
    return 0;
}

static void run_job(struct job *job, const struct session *session, const char *const *arguments)
{
    text_format(job->path, sizeof job->path, "%s" HELPERS_FOLDER "%s", session->home, *arguments);
    job->arguments = arguments;
    job->status = SIGKILL;

    /* The program's handlers must not run in a child that shares its memory. */
    uint64_t mask = sys_mask_signals(SIG_SETMASK, ~0ULL);
    int supervisor_status = 0;
    long supervisor = arch_vfork_onto(job->stacks[0] + STACK_BYTES, supervise, job, 0);
    if (supervisor < 0)
        job->error = supervisor;
    else if (sys(wait4, supervisor, &supervisor_status, __WALL, NULL) > 0 && supervisor_status)
        job->status = supervisor_status;
    sys_mask_signals(SIG_SETMASK, mask);
}

struct bytes helper_consult(const struct session *session, const char *const *arguments)
{
    struct job *job = sys_allocate(sizeof *job);
    if (!job)
        return (struct bytes){0};
    job->shows_memory = true;
    run_job(job, session, arguments);
    struct bytes output = job->output;
    output.size = job->error || job->status ? 0 : output.size;
    sys(munmap, job, sizeof *job);
    return output;
}

struct bytes helper_run(const struct session *session, const char *const *arguments, int input)
{
    struct job *job = sys_allocate(sizeof *job);
    if (!job)
        refuse("cannot run the helper: %s", text_error(sys_memory_error));
    job->input = input;
    run_job(job, session, arguments);

    bool is_analysis = strcmp(arguments[1], "analyze") == 0;
    if (!job->error && WTERMSIG(job->status) == SIGSYS) {
        /* The filter may forbid only writing the entry. The caller then asks for none. */
        job->error = is_analysis && *arguments[4] ? 0 : -EFILTERED;
        job->status = 0;
        job->output.size = 0;
    }
    if (job->error)
        refuse("%s: cannot run %s: %s%s", arguments[2], job->path, text_error(job->error),
               is_analysis ? "; `cloison prepare` can analyse it ahead of time" : "");
    if (WIFSIGNALED(job->status))
        refuse("%s %s %s: ended by signal %d", job->path, arguments[1], arguments[2],
               WTERMSIG(job->status));
    if (job->status)
        sys_exit(EXIT_CLOISON_FAILED);
    struct bytes output = job->output;
    sys(munmap, job, sizeof *job);
    return output;
}
