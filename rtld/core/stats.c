#include "rtld/core/stats.h"

#include <linux/futex.h>
#include <string.h>
#include <sys/shm.h>
#include <time.h>

#include "base/hash.h"
#include "launch/helper.h"
#include "rtld/core/memory.h"
#include "rtld/core/process.h"

#define FLUSH_PATIENCE_TENTHS 100
#define LONGEST_PROBE 1024

bool stats_are_on;
static struct counters *counters;

static long attach(int id)
{
    long address = sys(shmat, id, NULL, 0);
    stats_are_on = address >= 0;
    counters = stats_are_on ? (struct counters *)address : NULL;
    if (stats_are_on)
        memory_trust((uintptr_t)counters, sizeof *counters);
    return stats_are_on ? 0 : address;
}

static void begin(int pid)
{
    long id = sys(shmget, IPC_PRIVATE, sizeof *counters, IPC_CREAT | SHM_NORESERVE | 0600);
    long error = id < 0 ? id : attach((int)id);
    /* The shared memory goes when the last process lets go of it. */
    sys(shmctl, id, IPC_RMID, NULL);
    if (error)
        refuse("--stats: cannot get shared memory: %s", text_error(error));
    session->counters_pid = pid;
    session->counters_id = (int)id;
    char pid_text[16], id_text[16];
    text_format(pid_text, sizeof pid_text, "%d", pid);
    text_format(id_text, sizeof id_text, "%d", (int)id);
    const char *request[] = {"cloison-helper", "watch", session->stats, pid_text, id_text, NULL};
    bytes_free(helper_run(session, request, -1));
}

void stats_start(void)
{
    int pid = *session->stats ? sys_pid() : 0;
    if (pid && pid == session->counters_pid) {
        long error = attach(session->counters_id);
        if (error)
            say("--stats: the report leaves out %s: %s", process_program_name(), text_error(error));
    } else if (pid && (pid == session->first_pid || *text_find(session->stats, "%p"))) {
        begin(pid);
    }
}

void stats_after_fork(void)
{
    if (!stats_are_on)
        return;
    sys(shmdt, counters);
    stats_are_on = false;
    /* In a new PID namespace, the numbers could meet again. */
    session->counters_pid = session->first_pid = 0;
    stats_start();
    for (size_t i = 0; i < compartment_count(); i++)
        stats_add_compartment(&compartments[i]);
}

/* By name, which is all that lasts through exec. */
void stats_add_compartment(struct compartment *compartment)
{
    if (!stats_are_on)
        return;
    uint32_t number = 1;
    for (size_t at = 0; number <= counters->name_count; number++) {
        if (strcmp(counters->names + at, compartment->name) == 0)
            break;
        at += strlen(counters->names + at) + 1;
    }
    size_t size = strlen(compartment->name) + 1;
    if (number > counters->name_count) {
        if (number > COUNTERS_MOST_NAMES || size > sizeof counters->names - counters->name_bytes)
            refuse("--stats: there are too many compartments to count");
        memcpy(counters->names + counters->name_bytes, compartment->name, size);
        counters->name_bytes += (uint32_t)size;
        __atomic_store_n(&counters->name_count, number, __ATOMIC_RELEASE);
    }
    compartment->stats_number = (uint16_t)number;
}

static uint64_t *counter_of(uint64_t pair)
{
    for (size_t probe = 0; probe < LONGEST_PROBE; probe++) {
        size_t index = (hash_slot(pair, COUNTERS_EDGE_BITS) + probe) % COUNT_OF(counters->edges);
        struct counters_edge *edge = &counters->edges[index];
        if (!edge->pair && __sync_bool_compare_and_swap(&edge->pair, 0, pair))
            counters->used_edges[__sync_fetch_and_add(&counters->edge_count, 1)] =
                (uint32_t)index + 1;
        if (edge->pair == pair)
            return &edge->count;
    }
    return &counters->unlisted_transitions;
}

void stats_count(const struct compartment *caller, const struct compartment *callee)
{
    uint64_t pair = (uint64_t)caller->stats_number << 16 | callee->stats_number;
    __atomic_add_fetch(counter_of(pair), 1, __ATOMIC_RELAXED);
}

void stats_count_trap(enum trap_cause cause)
{
    if (stats_are_on)
        __atomic_add_fetch(&counters->traps[cause], 1, __ATOMIC_RELAXED);
}

struct counters_heap *stats_of_heap(void)
{
    return &counters->heap;
}

void stats_flush(bool is_last)
{
    if (!stats_are_on || sys_pid() != session->counters_pid)
        return;
    counters->is_last_request |= is_last;
    uint32_t request = __atomic_add_fetch(&counters->requested, 1, __ATOMIC_SEQ_CST);
    sys(futex, &counters->requested, FUTEX_WAKE, 1);
    for (int waits = 0; waits < FLUSH_PATIENCE_TENTHS;) {
        uint32_t written = __atomic_load_n(&counters->written, __ATOMIC_ACQUIRE);
        if (written >= request && counters->error)
            say("%s: cannot write the report: %s", session->stats, text_error(-counters->error));
        if (written >= request)
            return;
        if (sys(kill, counters->watcher_pid, 0) == -ESRCH)
            break;
        struct timespec tenth = {.tv_nsec = 100000000};
        waits += sys(futex, &counters->written, FUTEX_WAIT, written, &tenth) == -ETIMEDOUT;
    }
    say("%s: the process that writes the report does not answer", session->stats);
}
