// A compartment is away from its stack, in the way that the argument names, when main stops.
#include "tests/cheritree/reach.h"

void one_enter(void *block);

#if IN_ONE
void (*volatile one_leaves)(void);

void one_enter(void *block)
{
    void *volatile on_stack = *(void **)block, *in_register = ((void **)block)[1];
    memset(block, 0, 2 * sizeof(void *));
    OPAQUE(in_register);
    if (one_leaves)
        one_leaves();
    else
        __asm__ volatile("ud2" : : "c"(in_register));
    OPAQUE(in_register);
    CHECK(on_stack);
}
#endif

#if IN_MAIN
static ucontext_t home, coroutine;
static char *lent;

NOINLINE void stop_here(void)
{
    KEEP_FRAME();
    _exit(0);
}

static void on_fault(UNUSED int number, UNUSED siginfo_t *info, UNUSED void *context)
{
    stop_here();
}

static void enter(void)
{
    CALL_CLEANLY(one_enter, lent);
}

static void to_coroutine(void)
{
    swapcontext(&home, &coroutine);
}

static void to_home(void)
{
    swapcontext(&coroutine, &home);
}

int main(UNUSED int count, char **arguments)
{
    const char *mode = arguments[1];
    unlink("expected");
    void **pair = calloc(2, sizeof *pair);
    pair[0] = expected_block(51);
    pair[1] = expected_block(52);
    lent = (char *)pair;
    void (**leaves)(void) = look_up(RTLD_DEFAULT, "one_leaves");
    if (strcmp(mode, "alternate") == 0)
        use_alternate_stack(malloc(MIB), MIB);
    handle(SIGILL, on_fault, SA_ONSTACK);
    if (strcmp(mode, "suspended") == 0) {
        *leaves = to_home;
        make_coroutine(&coroutine, enter, malloc(MIB), MIB, NULL);
        to_coroutine();
        stop_here();
    }
    if (strcmp(mode, "left") == 0) {
        *leaves = to_coroutine;
        make_coroutine(&coroutine, stop_here, malloc(MIB), MIB, NULL);
    }
    enter();
    return 1;
}
#endif
