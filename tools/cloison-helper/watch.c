/*
 * Stays behind as a process of its own and writes the --stats report: when the runtime asks, so
 * that the file is there by the time the program has ended, and otherwise once the program is gone.
 */
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <unistd.h>

#include "base/sys.h"
#include "base/text.h"
#include "tools/cloison-helper/commands.h"
#include "tools/lib/stats_report.h"

static struct counters *counters;
static struct report report;
static pthread_mutex_t writing = PTHREAD_MUTEX_INITIALIZER;

static void *serve_requests(void *unused)
{
    for (uint32_t served = 0;;) {
        uint32_t requested = __atomic_load_n(&counters->requested, __ATOMIC_ACQUIRE);
        if (requested == served) {
            sys(futex, &counters->requested, FUTEX_WAIT, served, NULL);
            continue;
        }
        pthread_mutex_lock(&writing);
        bool is_last = counters->is_last_request;
        if (is_last || report.stream < 0)
            counters->error = report_write(&report, counters) ? 0 : errno;
        __atomic_store_n(&counters->written, served = requested, __ATOMIC_RELEASE);
        sys(futex, &counters->written, FUTEX_WAKE, INT32_MAX);
        if (is_last)
            _exit(0);
        pthread_mutex_unlock(&writing);
    }
    return unused;
}

/* Whoever reads the program's pipes must see them close when it closes them. */
static void close_all_but(int first, int second)
{
    int low = first < second ? first : second, high = first < second ? second : first;
    if (low > 0)
        close_range(0, (unsigned)low - 1, 0);
    close_range((unsigned)low + 1, (unsigned)high - 1, 0);
    close_range((unsigned)high + 1, ~0U, 0);
}

int command_watch(char **words)
{
    report_open(&report, words[0], words[1]);
    counters = shmat((int)text_number(words[2]), NULL, 0);
    int program = (int)syscall(SYS_pidfd_open, text_number(words[1]), 0);
    pid_t watcher = (intptr_t)counters == -1 || program < 0 ? -1 : fork();
    if (watcher < 0)
        refuse("--stats: cannot watch the program: %s", strerror(errno));
    if (watcher > 0) {
        counters->watcher_pid = watcher;
        return 0;
    }

    /* A signal to the program's whole group must not end us before the report is out. */
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setsid();
    close_all_but(program, report.stream);
    pthread_t server;
    pthread_create(&server, NULL, serve_requests, NULL);
    while (poll(&(struct pollfd){program, POLLIN, 0}, 1, -1) != 1)
        continue;
    pthread_mutex_lock(&writing);
    _exit(report_write(&report, counters) ? 0 : EXIT_CLOISON_FAILED);
}
