// What the debugger's tests run. The argument chooses what it does.
#include "tests/support/harness.h"

void two_bump(void);
long two_inner(callback_fn *callback, long value);
long two_load(const long *place);
long one_outer(callback_fn *callback, long value);

#if IN_TWO
long two_bumps;

// Unoptimized, its prologue ends within the five bytes of a jump.
void two_bump(void)
{
    two_bumps++;
}

long two_inner(callback_fn *callback, long value)
{
    long result = callback(value + 1);
    return result + 100;
}

// Optimized, its first instruction is the one that can fault.
long two_load(const long *place)
{
    return *place + 1;
}
#endif

#if IN_ONE
long one_outer(callback_fn *callback, long value)
{
    long result = two_inner(callback, value + 1);
    return result + 10;
}
#endif

#if IN_PLUGIN
long plugin_triple(long value)
{
    return 3 * value;
}
#endif

#if IN_MAIN
volatile long seen, may_end;
static void (*volatile bump)(void) = two_bump;
static const long *volatile nowhere;

NOINLINE static long innermost(long value)
{
    seen += value;
    return value * 2;
}

NOINLINE static void calls(void)
{
    two_bump();
    bump();
    long sum = one_outer(innermost, 1);
    sum += one_outer(innermost, 2);
    sum += one_outer(innermost, 3);
    seen = sum;
}

static long crash(UNUSED long value)
{
    return two_load(nowhere) + 1;
}

static long in_thread(long value)
{
    for (int i = 0; i < 20; i++)
        value += one_outer(innermost, i);
    return value;
}

static void in_handler(UNUSED int number, UNUSED siginfo_t *info, UNUSED void *context)
{
    innermost(0);
    KEEP_FRAME();
}

static long interrupt(UNUSED long value)
{
    return raise(SIGALRM) + 1;
}

static void in_coroutine(void)
{
    seen = one_outer(interrupt, 0);
}

static void signals(void)
{
    static char stack[256 * KIB], alternate[256 * KIB];
    ucontext_t home, coroutine;
    handle(SIGALRM, in_handler, SA_ONSTACK);
    one_outer(interrupt, 0);
    use_alternate_stack(alternate, sizeof alternate);
    make_coroutine(&coroutine, in_coroutine, stack, sizeof stack, &home);
    CHECK(swapcontext(&home, &coroutine) == 0);
}

static void plugins(void)
{
    for (long round = 1; round <= 2; round++) {
        void *plugin = open_plugin();
        seen += ((callback_fn *)look_up(plugin, "plugin_triple"))(round);
        CHECK(dlclose(plugin) == 0);
    }
}

static void threads(void)
{
    pthread_t first = start_thread(in_thread, 0), second = start_thread(in_thread, 0);
    seen = join_thread(first) + join_thread(second);
}

static long on_own_stack(UNUSED long value)
{
    return (long)STACK_ADDRESS();
}

// Until a debugger says otherwise, checks that a callback leaves its caller's stack.
static void wait_for_debugger(void)
{
    CHECK(puts("ready") >= 0 && fflush(stdout) == 0);
    for (int rounds_left = 3; rounds_left; rounds_left -= may_end != 0) {
        CHECK(distance(two_inner(on_own_stack, 0), STACK_ADDRESS()) < 64 * KIB);
        bump();
        usleep(1000);
    }
}

int main(int count, char **arguments)
{
    const char *mode = count > 1 ? arguments[1] : "";
    if (strcmp(mode, "crash") == 0)
        one_outer(crash, 0);
    else if (strcmp(mode, "signals") == 0)
        signals();
    else if (strcmp(mode, "plugins") == 0)
        plugins();
    else if (strcmp(mode, "threads") == 0)
        threads();
    else if (strcmp(mode, "wait") == 0)
        wait_for_debugger();
    else if (strcmp(mode, "exec") == 0)
        execl(arguments[0], arguments[0], NULL);
    else
        calls();
    printf("seen %ld\n", seen);
}
#endif
