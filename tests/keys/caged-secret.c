/*
 * ./main START SIZE: libone calls setjmp under signals, and looks on the runtime's stack for the
 * frame of one that has interrupted that range of the runtime's code.
 */
#include "rtld/arch/x86_64/layout.h"
#include "tests/support/harness.h"

#define SIGNALS 1000

bool one_finds_frame(const volatile long *signals, uintptr_t negated_start, uintptr_t size);

#if IN_ONE
bool one_finds_frame(const volatile long *signals, uintptr_t negated_start, uintptr_t size)
{
    jmp_buf place;
    for (long seen = *signals; seen == *signals;)
        (void)!setjmp(place);
    const char *thread;
    __asm__("mov %%gs:%c1, %0" : "=r"(thread) : "i"(CONTEXT_THREAD));
    const uintptr_t *top = *(const uintptr_t *const *)(thread + THREAD_OWN_STACK);
    for (const uintptr_t *word = top - 4 * KIB; word < top; word++)
        if (*word + negated_start < size)
            return true;
    return false;
}
#endif

#if IN_MAIN
static volatile long signals;

static void count_signal(UNUSED int number)
{
    signals++;
}

static long where_it_returns(UNUSED long unused)
{
    return (long)__builtin_return_address(0);
}

int main(UNUSED int count, char **arguments)
{
    Dl_info runtime;
    CHECK(dladdr((void *)one_call(where_it_returns, 0), &runtime));
    /* So that no register that is saved holds an address in the range. */
    volatile uintptr_t negated_start = -(uintptr_t)runtime.dli_fbase;
    negated_start -= strtoul(arguments[1], NULL, 16);
    uintptr_t size = strtoul(arguments[2], NULL, 16);
    signal(SIGALRM, count_signal);
    set_timer(200);
    bool is_found = false;
    while (!is_found && signals < SIGNALS)
        is_found = one_finds_frame(&signals, negated_start, size);
    puts(is_found ? "reached" : "");
}
#endif
