// Every way out of the runtime, under a fast timer whose handler crosses and walks the stack.
#include <csetjmp>
#include <execinfo.h>

#include "tests/support/harness.h"

#define SIGNALS 3000

extern "C" {
extern __thread jmp_buf one_buffer;
long one_throw(long value);
long one_jump(long value);
long one_work(long value);
}

#if IN_ONE
__thread jmp_buf one_buffer;

long one_throw(long value)
{
    throw value;
}

long one_jump(long value)
{
    _longjmp(one_buffer, 1);
    return value;
}

long one_work(long value)
{
    long pair[] = {value + 1, value};
    qsort(pair, 2, sizeof *pair,
          [](const void *a, const void *b) { return (int)(*(long *)a - *(long *)b); });
    CHECK(getppid() > 0);
    return pair[0];
}
#endif

#if IN_MAIN
static volatile long signals, depth;
static volatile bool may_throw;

static void on_timer(int, siginfo_t *, void *)
{
    void *returns[32];
    CHECK(through_both(twice, 4) == 8);
    // The unwinder overwrites the saved frame pointers just before it lands.
    if (signals++ % 8 == 0 && !may_throw)
        depth = backtrace(returns, COUNT(returns));
    set_timer(100 + signals % 50);
}

static long catch_from_one(long value)
{
    try {
        return one_throw(value) + 1;
    } catch (long caught) {
        return caught;
    }
}

static long jump_from_one(volatile long value)
{
    return _setjmp(one_buffer) ? value : one_jump(value) + 1;
}

static void work()
{
    callback_fn *const ways[] = {catch_from_one, jump_from_one, one_work};
    for (long round = 0, end = signals + SIGNALS; signals < end; round++) {
        may_throw = round % COUNT(ways) == 0;
        CHECK(call_with_marked_registers(ways[round % COUNT(ways)], round) == round);
    }
}

int main()
{
    static char stack[256 * KIB];
    static ucontext_t home, coroutine;
    void *first;
    backtrace(&first, 1);
    handle(SIGALRM, on_timer, 0);
    set_timer(100);
    work();
    make_coroutine(&coroutine, work, stack, sizeof stack, &home);
    CHECK(swapcontext(&home, &coroutine) == 0);
    signal(SIGALRM, SIG_IGN);
    puts("reached");
}
#endif
