// For the signal-every-instruction* tests. The argument says how the handler behaves. A second one
// leaves out all but the plain calls.
#include "tests/support/harness.h"

#include <execinfo.h>

#include "tests/support/stepper.h"

double one_in_registers(long a, long b, long c, long d, long e, long f, double g, double h);
long one_on_stack(long a, long b, long c, long d, long e, long f, long g, long h, long i);
long one_jump_on(long a, long b);
long one_jump_on_stack(long a, long b, long c, long d, long e, long f, long g, long h);
long two_on_stack(long a, long b, long c, long d, long e, long f, long g, long h);
void one_handler(int number);
extern long handled;

// A handler that starts at the wrong place on any stack overwrites something.
static inline void scribble(void)
{
    CHECK(use_stack(2 * KIB) + one_use_stack(2 * KIB) + two_use_stack(2 * KIB) == 6 * KIB);
    CHECK(through_both(use_stack, 2 * KIB) == 2 * KIB);
    CHECK(one_on_stack(9, 8, 7, 6, 5, 4, 3, 2, 1) == 987654321);
    handled++;
}

#if IN_ONE
long handled;

double one_in_registers(long a, long b, long c, long d, long e, long f, double g, double h)
{
    return ((((a * 10 + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f + g / h;
}

long one_on_stack(long a, long b, long c, long d, long e, long f, long g, long h, long i)
{
    return (((((((a * 10 + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f) * 10 + g) * 10 + h) * 10 + i;
}

long one_jump_on(long a, long b)
{
    return two_add(a, b);
}

long one_jump_on_stack(long a, long b, long c, long d, long e, long f, long g, long h)
{
    return two_on_stack(a, b, c, d, e, f, h, g);
}

void one_handler(UNUSED int number)
{
    scribble();
}
#endif

#if IN_TWO
long two_on_stack(long a, long b, long c, long d, long e, long f, long g, long h)
{
    return a + b + c + d + e + f + g * 100 + h * 1000;
}
#endif

#if IN_MAIN
enum route {
    IN_REGISTERS,
    ON_STACK,
    TAIL_CALL,
    TAIL_CALL_ON_STACK,
    CALLBACKS,
    INTO_LIBC,
    WITHIN,
    FIRST_ENTRY,
    ROUTES
};

static enum route route;
static sigjmp_buf escape;
static void *outermost_return;

static long cross(long how)
{
    callback_fn *volatile own = twice;
    switch (how) {
    case ON_STACK:
        return one_on_stack(1, 2, 3, 4, 5, 6, 7, 8, 9) == 123456789;
    case TAIL_CALL:
        return one_jump_on(40, 2) == 42;
    case TAIL_CALL_ON_STACK:
        return one_jump_on_stack(1, 2, 3, 4, 5, 6, 7, 8) == 7821;
    case CALLBACKS:
        return through_both(twice, 21) == 42;
    case INTO_LIBC:
        return getppid() > 0;
    case WITHIN:
        return own(21) == 42;
    default:
        return one_in_registers(1, 2, 3, 4, 5, 6, 1, 4) == 123456.25;
    }
}

static long cross_in_steps(long how)
{
    volatile long canary = ~how;
    start_steps();
    bool is_right = cross(how);
    end_steps();
    return is_right && canary == ~how;
}

static NOINLINE void cross_or_escape(void)
{
    outermost_return = __builtin_return_address(0);
    if (!sigsetjmp(escape, 1))
        CHECK(call_with_marked_registers(cross_in_steps, route));
}

static void child(void)
{
    uintptr_t tops = route == FIRST_ENTRY ? 0 : stack_tops();
    if (route != FIRST_ENTRY)
        CHECK(cross(route));
    cross_or_escape();
    CHECK(handled == 1 && !is_blocked(SIGUSR1) && !is_blocked(SIGUSR2));
    CHECK(route == FIRST_ENTRY || stack_tops() == tops);
    CHECK(stacks_are_separate() == under_cloison() && cross(CALLBACKS));
}

static void return_normally(UNUSED int number)
{
    scribble();
}

static void jump_away(UNUSED int number)
{
    scribble();
    siglongjmp(escape, 1);
}

static void walk_stack(UNUSED int number)
{
    void *returns[64];
    int count = backtrace(returns, COUNT(returns));
    while (count-- > 0)
        handled += returns[count] == outermost_return;
}

// On another thread, so that the first one has yet to enter either library.
static long bind_calls(UNUSED long unused)
{
    void *first;
    for (long how = 0; how < ROUTES; how++)
        CHECK(cross(how));
    return backtrace(&first, 1);
}

static void choose_handler(const char *name)
{
    static char alternate[256 * KIB];
    use_alternate_stack(alternate, sizeof alternate);
    struct sigaction action = {.sa_flags = strstr(name, "alternate") ? SA_ONSTACK : 0};
    action.sa_handler = strstr(name, "library")     ? one_handler
                        : strstr(name, "jump")      ? jump_away
                        : strstr(name, "backtrace") ? walk_stack
                                                    : return_normally;
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0);
}

int main(int argc, char **argv)
{
    join_thread(start_thread(bind_calls, 0));
    choose_handler(argv[1]);
    for (route = 0; route < (argc > 2 ? TAIL_CALL : ROUTES); route++) {
        long steps = signal_each_instruction(child, SIGUSR1);
        // Saving and clearing the registers alone takes more.
        CHECK(!under_cloison() || route == WITHIN || route == INTO_LIBC || steps > 60);
    }
}
#endif
