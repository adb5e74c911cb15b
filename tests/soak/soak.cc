// usage: main SECONDS SEED [guards | leak]
// Generations of threads do a bit of everything under a storm of signals. Between generations the
// process measures itself. With "guards", some children also break a rule, and must be stopped.
#include "tests/support/harness.h"

#include <dirent.h>
#include <time.h>

extern "C" {
long one_descend(callback_fn *callback, long depth);
long one_mix(long a, long b, long c, long d, long e, long f, long g, long h);
long one_churn(long size);
long one_throw(long value);
long one_misbehave(long which);
long plugin_square(long value);
}

enum misdeed {
    USES_AFTER_FREE,
    CALLS_DENIED,
    MAKES_DENIED_CALL,
    MISDEED_COUNT
};

#if IN_ONE
long one_descend(callback_fn *callback, long depth)
{
    volatile long kept = depth;
    return callback(depth) + kept;
}

long one_mix(long a, long b, long c, long d, long e, long f, long g, long h)
{
    return a + b + c + d + e + f + g * h;
}

long one_churn(long size)
{
    char *block = (char *)calloc(1, size + 32);
    snprintf(block, size + 32, "%ld", size);
    block = (char *)realloc(block, 2 * size + 32);
    long read_back = atol(block);
    free(block);
    return read_back;
}

long one_throw(long value)
{
    throw value;
}

long one_misbehave(long which)
{
    if (which == CALLS_DENIED)
        return getpgrp();
    if (which == MAKES_DENIED_CALL)
        return getppid();
    char *volatile block = (char *)malloc(1);
    free(block);
    return *block; // NOLINT(clang-analyzer-unix.Malloc)
}
#endif

#if IN_PLUGIN
long plugin_square(long value)
{
    if (value % 4 == 0)
        throw value;
    return value * value;
}
#endif

#if IN_MAIN
enum {
    THREAD_COUNT = 4,
    STEPS = 1000,
    SLOT_COUNT = 1024,
    MOST_DEPTH = 40,
    QUARTERS = 4
};
enum {
    GREW_STATUS = 3
};
enum tally {
    THREADS,
    SIGNALS,
    EXCEPTIONS,
    JUMPS,
    BLOCKS,
    LOADS,
    FORKS,
    STOPS,
    TALLY_COUNT
};
static const char *const tally_names[] = {"threads", "signals", "exceptions", "jumps",
                                          "blocks",  "loads",   "forks",      "stops"};
static long tallies[TALLY_COUNT];
static bool tries_guards;

static void count(enum tally which)
{
    __atomic_add_fetch(&tallies[which], 1, __ATOMIC_RELAXED);
}

static thread_local uint64_t state;

static long random_below(long limit)
{
    state = state * 6364136223846793005 + 1442695040888963407;
    return (long)(state >> 33) % limit;
}

static void on_signal(int number, UNUSED siginfo_t *info, UNUSED void *context)
{
    CHECK(one_mix(1, 2, 3, 4, 5, 6, 7, number) == 21 + 7 * number);
    count(SIGNALS);
}

static thread_local callback_fn *at_bottom;
static thread_local sigjmp_buf escape;

static long go_deeper(long depth)
{
    return depth > 1 ? one_descend(go_deeper, depth - 1) : at_bottom(0);
}

static long descend_to(callback_fn *bottom, long depth)
{
    at_bottom = bottom;
    return one_descend(go_deeper, depth);
}

static void call()
{
    long depth = 1 + random_below(MOST_DEPTH), size = random_below(6000);
    CHECK(descend_to(twice, depth) == depth * (depth + 1) / 2 && one_churn(size) == size);
}

static void throw_through()
{
    try {
        descend_to(one_throw, 1 + random_below(MOST_DEPTH));
        CHECK(false);
    } catch (long value) {
        CHECK(value == 0);
        count(EXCEPTIONS);
    }
}

static void jump_through()
{
    if (!sigsetjmp(escape, 0))
        descend_to([](long) -> long { siglongjmp(escape, 1); }, 1 + random_below(MOST_DEPTH));
    count(JUMPS);
}

// A block starts with its size, and the rest is filled with the low byte of that.
static long *slots[SLOT_COUNT];

static void check_and_free(long *block)
{
    for (long at = sizeof *block; block && at < *block; at += 1 + at / 8)
        CHECK(((char *)block)[at] == (char)*block);
    free(block);
}

static void swap_block()
{
    long size = 8 + random_below(random_below(200) ? 8L << random_below(10) : 300 * KIB);
    long *block = (long *)malloc(size);
    CHECK(block);
    memset(block, (char)size, size);
    *block = size;
    check_and_free(__atomic_exchange_n(&slots[random_below(SLOT_COUNT)], block, __ATOMIC_ACQ_REL));
    count(BLOCKS);
}

static void load_plugin()
{
    void *plugin = open_plugin();
    long value = random_below(1000);
    try {
        CHECK(((callback_fn *)look_up(plugin, "plugin_square"))(value) == value * value);
    } catch (long thrown) {
        CHECK(thrown == value);
    }
    CHECK(dlclose(plugin) == 0);
    count(LOADS);
}

// The child frees every block, which the parent must not notice.
static void fork_child()
{
    long misdeed = tries_guards ? random_below(2 * MISDEED_COUNT) : (long)MISDEED_COUNT;
    pid_t child = fork();
    if (child == 0) {
        for (long *block : slots)
            check_and_free(block);
        call();
        if (misdeed < MISDEED_COUNT && close(STDERR_FILENO) == 0)
            one_misbehave(misdeed);
        _exit(0);
    }
    CHECK(wait_for(child) == (misdeed < MISDEED_COUNT ? 128 + SIGABRT : 0));
    count(misdeed < MISDEED_COUNT ? STOPS : FORKS);
}

static long work(long seed)
{
    state = seed;
    for (int step = 0; step < STEPS; step++) {
        long choice = random_below(1000);
        (choice < 1     ? fork_child
         : choice < 6   ? load_plugin
         : choice < 30  ? throw_through
         : choice < 80  ? jump_through
         : choice < 100 ? [] { CHECK(raise(SIGUSR1) == 0); }
         : choice < 400 ? call
                        : swap_block)();
    }
    count(THREADS);
    return 0;
}

static void run_generation()
{
    pthread_t threads[THREAD_COUNT];
    sigset_t alarm, old;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    for (pthread_t &thread : threads)
        thread = start_thread(work, random_below(1L << 30));
    // The kernel would give each to the first thread, which only waits.
    pthread_sigmask(SIG_BLOCK, &alarm, &old);
    set_timer(500);
    for (pthread_t thread : threads)
        join_thread(thread);
    set_timer(0);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
}

static long count_descriptors()
{
    long found = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (readdir(folder))
        found++;
    closedir(folder);
    return found;
}

// RSS would count a page once for each of its colors.
static long memory_kib()
{
    long total = process_status("VmPTE"), size;
    char line[200];
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    while (fgets(line, sizeof line, file))
        if (sscanf(line, "Pss_Anon: %ld", &size) == 1 || sscanf(line, "Pss_Shmem: %ld", &size) == 1)
            total += size;
    fclose(file);
    return total;
}

static struct gauge {
    const char *name;
    long (*read)();
    long slack; // Besides a 20th.
    long least[QUARTERS], most[QUARTERS];
} gauges[] = {
    {"KiB of memory", memory_kib, 1024, {}, {}},
    {"mappings", count_mappings, 16, {}, {}},
    {"descriptors", count_descriptors, 0, {}, {}},
};

static void measure(int quarter)
{
    for (gauge &gauge : gauges) {
        long value = gauge.read(), &least = gauge.least[quarter], &most = gauge.most[quarter];
        least = least && least < value ? least : value;
        most = most > value ? most : value;
    }
}

// The first quarter warms up. Growth has lifted even the last one's floor over the second's peak.
static bool report_growth()
{
    bool has_grown = false;
    for (const gauge &gauge : gauges) {
        bool grew = gauge.least[QUARTERS - 1] > gauge.most[1] + gauge.most[1] / 20 + gauge.slack;
        printf("%-17s", gauge.name);
        for (int quarter = 0; quarter < QUARTERS; quarter++)
            printf(" %8ld-%-8ld", gauge.least[quarter], gauge.most[quarter]);
        puts(grew ? " GREW" : "");
        has_grown |= grew;
    }
    return has_grown;
}

static double now()
{
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    double start = now(), seconds = atof(argv[1]);
    state = atol(argv[2]);
    tries_guards = argc > 3 && strcmp(argv[3], "guards") == 0;
    handle(SIGUSR1, on_signal, SA_RESTART);
    handle(SIGALRM, on_signal, SA_RESTART);
    for (int quarter = 0; quarter < QUARTERS; quarter++) {
        do {
            run_generation();
            if (argc > 3 && strcmp(argv[3], "leak") == 0)
                CHECK(dup(STDIN_FILENO) >= 0);
            measure(quarter);
        } while (now() < start + seconds * (quarter + 1) / QUARTERS);
    }
    for (int which = 0; which < TALLY_COUNT; which++)
        printf("%ld %s%s", tallies[which], tally_names[which], which < STOPS ? ", " : "\n");
    return report_growth() ? GREW_STATUS : 0;
}
#endif
