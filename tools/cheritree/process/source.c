#include "tools/cheritree/process/source.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "base/text.h"
#include "policy/files/memory.h"
#include "tools/cheritree/process/copies.h"
#include "tools/cheritree/process/explain.h"
#include "tools/cheritree/process/hardware.h"
#include "tools/cheritree/process/launch.h"
#include "tools/cheritree/process/tracer.h"
#include "tools/cheritree/process/walk.h"

#define SIGNALLED 128

static void need_runtime(struct runtime *runtime, struct target *target)
{
    if (!runtime_find(runtime, target))
        refuse("%s: it %s under Cloison; start the program with `cloison run --heap colored`",
               target->name, target->core ? "is of a process that was not" : "is not running");
}

static void open_process(struct target *target, int process, int memory)
{
    int id = tracer_living_thread(process);
    if (!id)
        refuse("process %d: %s", process,
               target_status(process, "Tgid:") ? "it has ended, or is the kernel's"
                                               : "there is no such process");
    if (!target_open_live(target, id, memory))
        refuse("process %d: cannot read its memory: %s; is it yours, and does "
               "kernel.yama.ptrace_scope allow this?",
               process, strerror(errno));
}

static void open_held(struct target *target, int id)
{
    int process = target_status(id, "Tgid:");
    open_process(target, process ? process : id, 0);
    tracer_read_tasks(process, target);
}

/* A process that is not Cloison's is not disturbed at all. */
static void attach(struct target *target, int id)
{
    struct runtime runtime;
    open_process(target, id, 0);
    need_runtime(&runtime, target);
    target_close_live(target);
    tracer_attach(target_status(id, "Tgid:"));
    open_held(target, id);
}

/* On standard input, a line for each thread: its ID, and then the words of a struct cpu. */
static void take_from_debugger(struct target *target, const struct options *options)
{
    open_process(target, options->pid, options->debugger_memory);
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
        char *rest = line;
        struct task task = {.id = (int)strtol(rest, &rest, 0)};
        for (unsigned number = 0; number < CPU_WORDS; number++)
            cpu_set(&task.cpu, number, strtoull(rest, &rest, 0));
        task.cpu.thread_pointer = strtoull(rest, &rest, 0);
        task.cpu.context = strtoull(rest, &rest, 0);
        list_add(&target->tasks, task);
    }
    free(line);
}

/*
 * Moves a thread to the front, so that among paths of equal length those from its registers are
 * shown.
 */
static void put_first(struct target *target, int id, bool must_exist)
{
    if (!target->tasks.count)
        refuse("%s: it ended while it was being read", target->name);
    list_each (task, &target->tasks) {
        if (task->id != id)
            continue;
        struct task first = *target->tasks.items;
        *target->tasks.items = *task;
        *task = first;
        return;
    }
    if (must_exist)
        refuse("--thread %d: %s has no such thread", id, target->name);
}

/* A thread that is caught by chance is mostly waiting in the C library, or dying there. */
static uint16_t owner_in_thread(const struct layout *layout, int thread, bool looks_past_libc)
{
    list_each (activation, &layout->stacks.activations)
        if (activation->thread == thread && !(looks_past_libc && activation->owner == LIBC_OWNER))
            return activation->owner;
    return LIBC_OWNER;
}

static char *moment_of(const struct options *options, const struct target *target)
{
    return options->function ? options_moment(options) : policy_format("in %s", target->name);
}

void process_take_snapshot(struct snapshot *snapshot, const struct options *options)
{
    static struct target target;
    static struct layout layout;
    int entering = options->function ? launch_to_function(options) : 0;
    if (entering)
        open_held(&target, entering);
    else if (options->core)
        target_open_core(&target, options->core);
    else if (options->debugger_memory)
        take_from_debugger(&target, options);
    else
        attach(&target, options->pid);
    put_first(&target,
              entering          ? entering
              : options->thread ? options->thread
                                : options->pid,
              options->thread);
    need_runtime(&layout.runtime, &target);
    runtime_read(&layout.runtime);
    layout_read(&layout, entering);

    *snapshot = (struct snapshot){.moment = moment_of(options, &target),
                                  .owners = layout.runtime.owners,
                                  .compartment_count = layout.runtime.shared_owner,
                                  .secrets = options->secrets};
    if (options->from)
        snapshot_choose(snapshot, options->from);
    else
        snapshot->from = owner_in_thread(&layout, target.tasks.items->id,
                                         !entering && !options->debugger_memory);
    if (!layout.runtime.debug.heap.size)
        list_add(&snapshot->caveats,
                 "the process has the C library's heap, which counts as a few large blocks, freed "
                 "parts included; for exact bounds, start it with --heap colored");
    walk(snapshot, &layout);
    hardware_reach(snapshot, &layout);
    copies_find(snapshot, &layout);
    explain_snapshot(snapshot, &layout);
    if (!entering)
        tracer_release(0);
}

int process_finish(const struct options *options)
{
    if (!options->function)
        return 0;
    tracer_release(options->kills ? SIGKILL : 0);
    int status = tracer_wait();
    return options->kills      ? 0
           : WIFEXITED(status) ? WEXITSTATUS(status)
                               : SIGNALLED + WTERMSIG(status);
}
