// The runtime lets a lone thread's system call go by once it has seen one of that number.
#include "tests/heap/churn.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <sys/time.h>
#include <ucontext.h>

static int ends[2], depths[3], turn;

static void on_alarm(UNUSED int number, UNUSED siginfo_t *info, void *context)
{
    Dl_info place;
    void *calls[32];
    CHECK(dladdr((void *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP], &place));
    depths[turn] = backtrace(calls, 32);
    bool has_caller = false;
    for (int i = 1; i < depths[turn]; i++)
        has_caller |=
            dladdr(calls[i], &place) && place.dli_sname && !strcmp(place.dli_sname, "main");
    CHECK(has_caller);
    churn(1);
    CHECK(turn == 2 || write(ends[1], "a", 1) == 1);
}

int main(void)
{
    char byte;
    void *calls[1];
    backtrace(calls, 1);
    CHECK(pipe(ends) == 0 && write(ends[1], "a", 1) == 1 && read(ends[0], &byte, 1) == 1);
    for (turn = 0; turn < 3; turn++) {
        struct sigaction action = {.sa_sigaction = on_alarm,
                                   .sa_flags = SA_SIGINFO | (turn < 2 ? SA_RESTART : 0)};
        sigaction(SIGALRM, &action, NULL);
        // The last signal repeats, in case it comes before the call.
        struct timeval moment = {0, 20000};
        setitimer(ITIMER_REAL, &(struct itimerval){{0, turn == 2 ? 200000 : 0}, moment}, NULL);
        CHECK(turn < 2 ? read(ends[0], &byte, 1) == 1
                       : read(ends[0], &byte, 1) < 0 && errno == EINTR);
    }
    puts("ok");
}
