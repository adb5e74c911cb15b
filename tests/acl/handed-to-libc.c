#include "tests/support/harness.h"

void two_secret(void);
void one_hand_over(const char *route);

#if IN_TWO
void two_secret(void)
{
    dprintf(STDOUT_FILENO, "reached\n");
}
#endif

#if IN_ONE
static void ignore(UNUSED int number)
{
}

void one_hand_over(const char *route)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    void *secret = (void *)two_secret;
    struct sigaction found;
    pthread_t thread;
    if (strcmp(route, "thread") == 0) {
        pthread_create(&thread, NULL, secret, NULL);
        pthread_join(thread, NULL);
    } else if (strcmp(route, "once") == 0) {
        pthread_once(&once, secret);
    } else if (strcmp(route, "exit") == 0) {
        atexit(secret);
    } else if (strcmp(route, "signal") == 0) {
        sigaction(SIGUSR1, &(struct sigaction){.sa_handler = secret}, NULL);
    } else {
        sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ignore}, &found);
        sigaction(SIGUSR1, &found, NULL);
    }
}
#endif

#if IN_MAIN
static void own_handler(UNUSED int number, UNUSED siginfo_t *info, UNUSED void *context)
{
}

int main(UNUSED int argc, char **argv)
{
    handle(SIGUSR1, own_handler, 0);
    one_hand_over(argv[1]);
    raise(SIGUSR1);
}
#endif
