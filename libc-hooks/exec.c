/* Follows the program into those that it executes. */
#include "launch/launch.h"
#include "libc-hooks/hooks.h"
#include "libc-hooks/signals.h"
#include "rtld/core/memory.h"
#include "rtld/core/stats.h"

/* AT_EXECVE_CHECK, from Linux 6.14: an interpreter asks whether it may run a script. */
#define ONLY_CHECK 0x10000

struct request {
    int directory;
    const char *path;
    char *const *arguments, *const *environment;
    int flags;
    bool is_at;
};

static struct request read_request(const struct registers *registers)
{
    bool is_at = (int)registers->result == SYS_execveat;
    return (struct request){is_at ? (int)syscall_argument(registers, 0) : AT_FDCWD,
                            (const char *)syscall_argument(registers, is_at),
                            (char *const *)syscall_argument(registers, is_at + 1),
                            (char *const *)syscall_argument(registers, is_at + 2),
                            is_at ? (int)syscall_argument(registers, 4) : 0,
                            is_at};
}

static long ask_kernel(const struct request *request, char *const *environment)
{
    return request->is_at ? sys_for_program(execveat, request->directory, request->path,
                                            request->arguments, environment, request->flags)
                          : sys_for_program(execve, request->path, request->arguments, environment);
}

static long execute(struct thread *thread, const struct request *request, char *const *environment)
{
    /* The next program may not be one that can ask for the report. */
    stats_flush(false);
    signals_before_exec(thread);
    long error = ask_kernel(request, environment);
    signals_take_over(thread);
    return error;
}

static long follow(struct thread *thread, struct launch *launch, const struct request *request)
{
    struct program *program = &launch->program;
    long error = program_inspect(program, request->directory, request->path, request->flags);
    if (!error)
        error = launch_prepare(launch, session, request->arguments, request->environment);
    /* The filter may forbid the call itself too. With no environment to read, it cannot succeed. */
    bool may_be_filtered = error && session->has_seccomp_filter;
    long verdict = may_be_filtered ? ask_kernel(request, (char *const *)-PAGE_BYTES) : -EFAULT;
    if (verdict != -EFAULT)
        return verdict;
    if (error == -EFILTERED) {
        program->refusal = "the program's seccomp filter forbids the calls that inspect it";
        error = -EPERM;
    }
    if (error && program->refusal)
        say("cannot run %s: %s", program->path, program->refusal);
    if (error)
        return error;
    error = execute(thread, request, launch->environment);
    launch_cancel(launch, session);
    return error;
}

/* The process may be over a limit that the next program fits under. The Trusted Stack has room. */
static long follow_without_memory(struct thread *thread, size_t size, const struct request *request)
{
    uintptr_t end = (uintptr_t)thread->home->end;
    if (size > (end - (uintptr_t)thread->home->top) / 2)
        return -ENOMEM;
    return follow(thread, memset((void *)align_down(end - size, STACK_ALIGNMENT), 0, size),
                  request);
}

long hook_exec(const struct registers *registers)
{
    struct thread *thread = thread_self();
    struct request request = read_request(registers);
    if (request.flags & ONLY_CHECK)
        return syscall_perform(registers);
    if (!session->follow)
        return execute(thread, &request, request.environment);
    if (!memory_is_readable((uintptr_t)request.path) ||
        (request.arguments && !memory_is_readable((uintptr_t)request.arguments)) ||
        (request.environment && !memory_is_readable((uintptr_t)request.environment)))
        return -EFAULT;

    /* If a vfork child succeeds, this is left in its parent's memory, and the parent frees it. */
    size_t size = thread->exec_memory_size = launch_size(request.environment);
    struct launch *launch = thread->exec_memory = sys_allocate(size);
    if (!launch)
        return follow_without_memory(thread, size, &request);
    long error = follow(thread, launch, &request);
    thread->exec_memory = NULL;
    sys(munmap, launch, size);
    return error;
}
