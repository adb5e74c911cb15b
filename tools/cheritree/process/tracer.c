#include "tools/cheritree/process/tracer.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "base/sys.h"
#include "base/text.h"

#define CALL_SIGNAL (SIGTRAP | 0x80)
/*
 * Exiting threads are reported so that they can be let go. Otherwise a wait for the main thread
 * might never end.
 */
#define ATTACH_OPTIONS (PTRACE_O_TRACEEXIT | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC)
#define ADOPT_OPTIONS                                                                              \
    (ATTACH_OPTIONS | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACESYSGOOD |           \
     PTRACE_O_EXITKILL)
#define MOST_PENDING 32

static LIST(struct tracee) tracees;
static volatile sig_atomic_t child;
static int child_status;
/* While threads are being gathered, each one must come to a stop. */
static int gathered_process;
#define EVERY_PROCESS (-1)

static void pass_on(int number)
{
    if (child)
        kill(child, number);
}

/*
 * While the child runs, it alone decides what these signals mean. SIGINT and SIGQUIT reach it from
 * the terminal; SIGTERM is passed on.
 */
static void leave_signals_to_child(bool is_running)
{
    signal(SIGINT, is_running ? SIG_IGN : SIG_DFL);
    signal(SIGQUIT, is_running ? SIG_IGN : SIG_DFL);
    signal(SIGTERM, is_running ? pass_on : SIG_DFL);
}

static struct tracee *find(int id)
{
    list_each (tracee, &tracees)
        if (tracee->id == id)
            return tracee;
    return NULL;
}

static struct tracee *find_or_add(int id)
{
    if (!find(id))
        list_add(&tracees, {.id = id, .process = target_status(id, "Tgid:")});
    return find(id);
}

static void forget(int id)
{
    struct tracee *tracee = find(id);
    if (tracee)
        *tracee = tracees.items[--tracees.count];
}

static bool is_gathered(const struct tracee *tracee)
{
    return gathered_process == EVERY_PROCESS || gathered_process == tracee->process;
}

/* Any stop cancels a request to pause. */
static void resume_with(struct tracee *tracee, int signal)
{
    if (is_gathered(tracee))
        ptrace(PTRACE_INTERRUPT, tracee->id, NULL, NULL);
    tracee->is_held = false;
    ptrace(tracee->stops_at_calls ? PTRACE_SYSCALL : PTRACE_CONT, tracee->id, NULL, (long)signal);
}

void tracer_resume(struct tracee *tracee)
{
    resume_with(tracee, 0);
}

static bool is_breakpoint(const struct tracee *tracee, const siginfo_t *info)
{
    return tracee->has_breakpoints && info->si_signo == SIGTRAP && info->si_code == TRAP_HWBKPT;
}

/* A breakpoint's SIGTRAP that is still pending would kill the thread once we had detached. */
static bool has_pending_breakpoint(const struct tracee *tracee)
{
    siginfo_t pending[MOST_PENDING];
    struct __ptrace_peeksiginfo_args range = {.nr = MOST_PENDING};
    for (long count; (count = ptrace(PTRACE_PEEKSIGINFO, tracee->id, &range, pending)) > 0;
         range.off += (uint64_t)count)
        for (long i = 0; i < count; i++)
            if (is_breakpoint(tracee, &pending[i]))
                return true;
    return false;
}

static int event_message(int id)
{
    unsigned long message = 0;
    ptrace(PTRACE_GETEVENTMSG, id, NULL, &message);
    return (int)message;
}

/* Returns the thread if it is now held. */
static struct tracee *on_pause(struct tracee *tracee, int signal)
{
    if (signal != SIGTRAP && !is_gathered(tracee)) {
        ptrace(PTRACE_LISTEN, tracee->id, NULL, NULL);
        return NULL;
    }
    if (has_pending_breakpoint(tracee)) {
        ptrace(PTRACE_CONT, tracee->id, NULL, NULL);
        return NULL;
    }
    if (signal == SIGTRAP)
        cpu_resume_call(tracee->id);
    return tracee;
}

static struct tracee *on_signal(struct tracee *tracee, int signal, enum stop *stop)
{
    siginfo_t info = {0};
    ptrace(PTRACE_GETSIGINFO, tracee->id, NULL, &info);
    *stop = signal == CALL_SIGNAL ? STOP_CALL : STOP_BREAKPOINT;
    if (signal == CALL_SIGNAL || is_breakpoint(tracee, &info))
        return tracee;
    resume_with(tracee, signal);
    return NULL;
}

static struct tracee *on_stop(int id, int status, enum stop *stop)
{
    switch (status >> 16) {
    case 0:
        return on_signal(find_or_add(id), WSTOPSIG(status), stop);
    case PTRACE_EVENT_STOP:
        *stop = STOP_PAUSED;
        return on_pause(find_or_add(id), WSTOPSIG(status));
    case PTRACE_EVENT_EXEC:
        *stop = STOP_EXEC;
        forget(event_message(id));
        forget(id);
        return find_or_add(id);
    case PTRACE_EVENT_EXIT:
        cpu_set_breakpoints(id, (uint64_t[BREAKPOINT_COUNT]){0});
        ptrace(PTRACE_DETACH, id, NULL, NULL);
        forget(id);
        return NULL;
    default:
        /* The new thread may have been seen first, and have gone again. */
        if (target_status(event_message(id), "TracerPid:"))
            find_or_add(event_message(id));
        tracer_resume(find_or_add(id));
        return NULL;
    }
}

/* Deals with one event, and returns the thread if it is now held. */
static struct tracee *wait_once(enum stop *stop)
{
    int status, id = waitpid(-1, &status, __WALL);
    if (id < 0 && errno != EINTR)
        tracees.count = 0;
    if (id < 0)
        return NULL;
    if (!WIFSTOPPED(status)) {
        if (id == child) {
            leave_signals_to_child(false);
            child_status = status;
            child = 0;
        }
        forget(id);
        return NULL;
    }
    struct tracee *tracee = on_stop(id, status, stop);
    if (tracee)
        tracee->is_held = true;
    return tracee;
}

bool tracer_adopt(int id)
{
    if (ptrace(PTRACE_SEIZE, id, NULL, (long)ADOPT_OPTIONS) != 0)
        return false;
    find_or_add(child = id);
    leave_signals_to_child(true);
    return true;
}

struct tracee *tracer_next(enum stop *stop)
{
    struct tracee *tracee = NULL;
    while (!tracee && tracees.count)
        tracee = wait_once(stop);
    return tracee;
}

void tracer_pause(int process)
{
    list_each (tracee, &tracees)
        if (!tracee->is_held && (process == EVERY_PROCESS || tracee->process == process))
            ptrace(PTRACE_INTERRUPT, tracee->id, NULL, NULL);
}

static bool has_running_thread(int process)
{
    list_each (tracee, &tracees)
        if (tracee->process == process && !tracee->is_held)
            return true;
    return false;
}

void tracer_hold(int process)
{
    leave_signals_to_child(false);
    tracer_pause(gathered_process = process);
    for (enum stop stop; has_running_thread(process);)
        wait_once(&stop);
}

/* A thread that has exited has no VmSize. */
static bool is_alive(int id)
{
    return target_status(id, "VmSize:") != 0;
}

typedef LIST(int) id_list;

static id_list threads_of(int process)
{
    char path[64];
    text_format(path, sizeof path, "/proc/%d/task", process);
    id_list threads = {0};
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (text_number(entry->d_name))
            list_add(&threads, (int)text_number(entry->d_name));
    if (folder)
        closedir(folder);
    return threads;
}

int tracer_living_thread(int process)
{
    id_list threads = threads_of(process);
    int found = 0;
    for (size_t i = 0; i < threads.count && !found; i++)
        found = is_alive(threads.items[i]) ? threads.items[i] : 0;
    free(threads.items);
    return found;
}

/* Returns whether the thread is new to us. */
static bool seize(int process, int id)
{
    if (find(id))
        return false;
    int error = ptrace(PTRACE_SEIZE, id, NULL, (long)ATTACH_OPTIONS) == 0 ? 0 : errno;
    int tracer = target_status(id, "TracerPid:");
    if (!error || tracer == sys_pid())
        return find_or_add(id);
    if (!is_alive(id))
        return false;
    if (tracer)
        refuse("process %d: process %d is tracing it; in `cloison gdb`, use the cheritree command",
               process, tracer);
    refuse("process %d: cannot pause it: %s; see kernel.yama.ptrace_scope", process,
           strerror(error));
}

void tracer_attach(int process)
{
    for (bool has_found = true; has_found;) {
        id_list threads = threads_of(process);
        has_found = false;
        list_each (id, &threads)
            has_found |= seize(process, *id);
        free(threads.items);
    }
    tracer_hold(process);
}

void tracer_read_tasks(int process, struct target *target)
{
    list_each (tracee, &tracees) {
        struct task task = {.id = tracee->id};
        if (tracee->process == process && cpu_read(tracee->id, &task.cpu))
            list_add(&target->tasks, task);
    }
}

/*
 * A parent in vfork stops only after its child has gone on, so each thread is released as soon as
 * it stops.
 */
void tracer_release(int signal)
{
    list_each (tracee, &tracees)
        if (signal)
            kill(tracee->process, signal);
    tracer_pause(gathered_process = EVERY_PROCESS);
    for (enum stop stop; tracees.count;) {
        for (size_t i = tracees.count; i--;) {
            struct tracee *tracee = &tracees.items[i];
            if (!tracee->is_held)
                continue;
            if (tracee->has_breakpoints)
                cpu_set_breakpoints(tracee->id, (uint64_t[BREAKPOINT_COUNT]){0});
            /* Detaching fails for a thread that has been killed; a later wait reports its end. */
            tracee->is_held = false;
            if (ptrace(PTRACE_DETACH, tracee->id, NULL, NULL) == 0)
                forget(tracee->id);
        }
        if (tracees.count)
            wait_once(&stop);
    }
}

int tracer_wait(void)
{
    leave_signals_to_child(true);
    while (child && waitpid(child, &child_status, 0) < 0 && errno == EINTR)
        continue;
    child = 0;
    return child_status;
}
