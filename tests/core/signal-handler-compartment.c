#include "tests/support/harness.h"

#include <sys/syscall.h>

handler_fn one_handler;
long one_signal(long number);
long two_signal(long number);
extern long handled;

// The signal arrives in this code, not in the C library's.
static inline long signal_self(long number)
{
    long process = getpid(), result = SYS_kill;
    __asm__ volatile("syscall" : "+a"(result) : "D"(process), "S"(number) : "rcx", "r11", "memory");
    return result;
}

UNUSED static void check_and_scribble(int number, const siginfo_t *info)
{
    use_stack(16 * KIB);
    CHECK(info->si_signo == number && info->si_pid == getpid());
    handled = two_add(handled, 1);
}

#if IN_TWO
long two_signal(long number)
{
    return signal_self(number);
}
#endif

#if IN_ONE
long handled;

void one_handler(int number, siginfo_t *info, UNUSED void *context)
{
    check_and_scribble(number, info);
}

long one_signal(long number)
{
    return signal_self(number);
}
#endif

#if IN_MAIN
static void main_handler(int number, siginfo_t *info, UNUSED void *context)
{
    check_and_scribble(number, info);
}

static long signal_from_callback(long number)
{
    return one_call(signal_self, number);
}

int main(void)
{
    handle(SIGUSR1, main_handler, 0);
    handle(SIGUSR2, one_handler, 0);
    const int numbers[] = {SIGUSR1, SIGUSR2};
    for (int i = 0; i < 2; i++) {
        CHECK(raise(numbers[i]) == 0);
        CHECK(one_signal(numbers[i]) == 0);
        CHECK(through_both(two_signal, numbers[i]) == 0);
        CHECK(through_both(signal_from_callback, numbers[i]) == 0);
    }
    CHECK(handled == 8);
}
#endif
