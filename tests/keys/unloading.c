#include "tests/support/harness.h"

#include <pthread.h>
#include <signal.h>
#include <sys/time.h>

void one_handler(int number);

#if IN_PLUGIN
int plugin_function(void)
{
    return 1;
}
#endif

#if IN_ONE
void one_handler(int number)
{
    (void)number;
}
#endif

#if IN_MAIN
#define CYCLES 600
#define STALE_WORDS 2048

static void *volatile latest;
static volatile int is_done;

// The frame check asks of each word under a signal whether it is an address of code.
static void *hold_addresses(void *unused)
{
    while (!is_done) {
        void *volatile words[STALE_WORDS];
        for (int i = 0; i < STALE_WORDS; i++)
            words[i] = latest;
        (void)words;
    }
    return unused;
}

int main(void)
{
    pthread_t thread;
    signal(SIGALRM, one_handler);
    CHECK(pthread_create(&thread, NULL, hold_addresses, NULL) == 0);
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    long mappings = 0;
    for (int i = 0; i < CYCLES; i++) {
        void *plugin = dlopen(i % 3 ? "./libplugin.so" : "./libother.so", RTLD_NOW);
        CHECK(plugin);
        latest = (char *)look_up(plugin, "plugin_function") + 1;
        CHECK(dlclose(plugin) == 0);
        mappings = i == CYCLES / 2 ? count_mappings() : mappings;
    }
    CHECK(count_mappings() < mappings + 20);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    is_done = 1;
    pthread_join(thread, NULL);
    puts("reached");
}
#endif
