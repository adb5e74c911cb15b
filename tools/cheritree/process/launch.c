/*
 * Each new program is followed from one system call to the next until its runtime is up. From then
 * on the runtime announces each object before any of its code runs, and breakpoints do the rest.
 */
#include "tools/cheritree/process/launch.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/sys.h"
#include "base/text.h"
#include "formats/session.h"
#include "policy/files/memory.h"
#include "tools/cheritree/process/search.h"
#include "tools/cheritree/process/tracer.h"

struct watched {
    int process;
    bool awaits_runtime;
    uint64_t entry; /* The entry point of the first process's program, until that is reached. */
    uint64_t on_change;
    struct findings findings;
};

struct launch {
    const struct options *options;
    int child;
    LIST(struct watched) processes;
    unsigned long hits;
    bool has_run, has_found, has_resolver;
};

/* A policy may need protection keys, and with them colors need guard regions in shared memory. */
static const char *default_heap(const struct options *options)
{
    bool has_policy = false;
    list_each (word, &options->run_words)
        has_policy |= strcmp(*word, "--policy") == 0;
    return has_policy && !sys_has_shared_guards() ? "--heap=quarantine" : "--heap=colored";
}

static char **command_for(const struct options *options)
{
    char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        refuse("cannot find where Cloison is installed: %s", strerror(errno));
    name_list command = {0};
    list_add(&command, policy_format("%s" FRONT_PATH, dirname(dirname(self))));
    list_add(&command, "run");
    if (!options->has_usual_heap)
        list_add(&command, default_heap(options));
    list_each (word, &options->run_words)
        list_add(&command, *word);
    list_add(&command, "--");
    for (char **word = options->operands; *word; word++)
        list_add(&command, *word);
    list_add(&command, NULL);
    free(self);
    return (char **)command.items;
}

static int start(const struct options *options)
{
    char **command = command_for(options), go = 0;
    int go_ahead[2];
    int child = pipe2(go_ahead, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        refuse("cannot start a process: %s", strerror(errno));
    if (child == 0) {
        close(go_ahead[1]);
        if (read(go_ahead[0], &go, 1) != 1)
            _exit(EXIT_CLOISON_FAILED);
        execv(*command, command);
        refuse("cannot run %s: %s", *command, strerror(errno));
    }
    if (!tracer_adopt(child) || write(go_ahead[1], &go, 1) != 1)
        refuse("cannot trace %s: %s; is ptrace allowed here?", *options->operands, strerror(errno));
    close(go_ahead[0]);
    close(go_ahead[1]);
    return child;
}

static bool will_load_runtime(int id)
{
    FILE *file = target_listing(id, "environ");
    char *variable = NULL;
    bool will = false;
    for (size_t capacity = 0; file && !will && getdelim(&variable, &capacity, '\0', file) > 0;)
        will = text_after(variable, "LD_AUDIT=") &&
               (strstr(variable, RUNTIME_PATH) || strstr(variable, AUDITING_RUNTIME_PATH));
    if (file)
        fclose(file);
    free(variable);
    return will;
}

static uint64_t entry_of(int id)
{
    FILE *file = target_listing(id, "auxv");
    Elf64_auxv_t item = {0};
    while (file && item.a_type != AT_ENTRY && fread(&item, sizeof item, 1, file) == 1)
        continue;
    if (file)
        fclose(file);
    return item.a_type == AT_ENTRY ? item.a_un.a_val : 0;
}

static void look_again(struct launch *launch, struct watched *watched, int id)
{
    struct target target;
    struct runtime runtime;
    if (target_open_live(&target, id, 0) && runtime_find(&runtime, &target) &&
        runtime.debug.on_change) {
        runtime_read(&runtime);
        struct findings findings = search_function(&runtime, launch->options->function);
        if (memcmp(findings.sites, watched->findings.sites, sizeof findings.sites) != 0)
            tracer_pause(watched->process);
        watched->findings = findings;
        watched->on_change = runtime.debug.on_change;
        watched->awaits_runtime = false;
        launch->has_run = true;
        launch->has_found |= findings.sites[0] != 0;
        launch->has_resolver |= findings.has_resolver;
        runtime_close(&runtime);
    }
    target_close_live(&target);
}

static struct watched *watched_of(struct launch *launch, const struct tracee *tracee,
                                  enum stop stop)
{
    struct watched *found = NULL;
    list_each (watched, &launch->processes)
        found = watched->process == tracee->process ? watched : found;
    /* Process IDs are reused, so a main thread that is new to us means a new process. */
    if (found && stop != STOP_EXEC && (tracee->is_known || tracee->id != tracee->process))
        return found;
    if (!found)
        list_add(&launch->processes, {0});
    found = found ? found : list_end(&launch->processes) - 1;
    *found = (struct watched){.process = tracee->process};
    if (stop == STOP_EXEC) {
        found->awaits_runtime = will_load_runtime(tracee->id);
        found->entry = tracee->process == launch->child ? entry_of(tracee->id) : 0;
    } else {
        look_again(launch, found, tracee->id);
    }
    return found;
}

static _Noreturn void refuse_missing(const struct launch *launch)
{
    const char *function = launch->options->function;
    if (launch->has_resolver)
        refuse("--at %s: it is an IFUNC, which only picks another function; name that one",
               function);
    refuse("--at %s: there is no function of that name in %s or its libraries; one that is static "
           "needs symbols, and must not be inlined",
           function, *launch->options->operands);
}

/* Reports a misspelt function name at the entry point, before the program has done anything. */
static void on_entry(const struct launch *launch, const struct watched *watched)
{
    const char *function = launch->options->function;
    if (launch->has_found)
        return;
    if (!watched->findings.may_load && !names_an_object(function))
        refuse_missing(launch);
    if (isatty(STDERR_FILENO))
        say("no function called %s is loaded yet; waiting for %s to load or start one", function,
            *launch->options->operands);
}

/* Returns whether this is the call that was asked for. */
static bool on_breakpoint(struct launch *launch, struct watched *watched, int id)
{
    struct cpu cpu = {0};
    if (!cpu_read(id, &cpu))
        return false;
    uint64_t pc = cpu.values[CPU_PC];
    if (pc == watched->on_change)
        look_again(launch, watched, id);
    if (pc == watched->entry) {
        watched->entry = 0;
        on_entry(launch, watched);
    }
    for (size_t i = 0; i < MOST_SITES; i++)
        if (pc == watched->findings.sites[i])
            return ++launch->hits == launch->options->hit;
    return false;
}

static void arm(struct tracee *tracee, const struct watched *watched)
{
    uint64_t addresses[BREAKPOINT_COUNT] = {watched->on_change};
    memcpy(addresses + 1, watched->findings.sites, sizeof watched->findings.sites);
    if (!addresses[1] && watched->on_change)
        addresses[1] = watched->entry;
    tracee->stops_at_calls = watched->awaits_runtime;
    tracee->is_known = true;
    if (memcmp(addresses, tracee->breakpoints, sizeof addresses) == 0)
        return;
    memcpy(tracee->breakpoints, addresses, sizeof addresses);
    tracee->has_breakpoints = true;
    if (!cpu_set_breakpoints(tracee->id, addresses) && errno != ESRCH)
        refuse("--at: cannot set a hardware breakpoint: %s; use the cheritree command in "
               "`cloison gdb`",
               strerror(errno));
}

static _Noreturn void explain_miss(const struct launch *launch)
{
    const struct options *options = launch->options;
    int status = tracer_wait();
    /* If `cloison run` itself failed, it has already printed the cause. */
    if (!launch->has_found && WIFEXITED(status) &&
        (WEXITSTATUS(status) == EXIT_CLOISON_FAILED ||
         (!launch->has_run && WEXITSTATUS(status) > EXIT_CLOISON_FAILED)))
        exit(WEXITSTATUS(status));
    if (launch->has_run && !launch->has_found)
        refuse_missing(launch);
    char *end = WIFEXITED(status) ? policy_format("with status %d", WEXITSTATUS(status))
                                  : policy_format("by SIG%s", sigabbrev_np(WTERMSIG(status)));
    if (!launch->hits)
        refuse("--at %s: it was never called; %s ended %s", options->function, *options->operands,
               end);
    refuse("--hit %lu: %s was called only %lu time%s; %s ended %s", options->hit, options->function,
           launch->hits, launch->hits == 1 ? "" : "s", *options->operands, end);
}

int launch_to_function(const struct options *options)
{
    struct launch launch = {.options = options, .child = start(options)};
    enum stop stop;
    for (struct tracee *tracee; (tracee = tracer_next(&stop)); tracer_resume(tracee)) {
        struct watched *watched = watched_of(&launch, tracee, stop);
        if (stop == STOP_CALL && watched->awaits_runtime)
            look_again(&launch, watched, tracee->id);
        if (stop == STOP_BREAKPOINT && on_breakpoint(&launch, watched, tracee->id)) {
            int id = tracee->id;
            tracer_hold(tracee->process);
            free(launch.processes.items);
            return id;
        }
        arm(tracee, watched);
    }
    explain_miss(&launch);
}
