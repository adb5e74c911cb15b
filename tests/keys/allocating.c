/* ./main coroutine|signals: libone fills the blocks that the program makes at one site. */
#include <sys/time.h>
#include <ucontext.h>

#include "tests/support/harness.h"

void one_fill(char *block);
bool one_is_at_start(FILE *stream);

#if IN_ONE
bool one_is_at_start(FILE *stream)
{
    return ftell(stream) == 0;
}

void one_fill(char *block)
{
    char *volatile own = malloc(8);
    memcpy(own, "filled", sizeof "filled");
    memcpy(block, own, sizeof "filled");
    free(own);
}
#endif

#if IN_MAIN
#define SIGNALS 1000

static volatile int handled;

NOINLINE char *make_buffer(void)
{
    char *volatile block = malloc(8);
    return block;
}

static void use_buffer(void)
{
    char *block = make_buffer();
    one_fill(block);
    CHECK(strcmp(block, "filled") == 0);
    free(block);
}

static void use_twice(void)
{
    use_buffer();
    /* What the C library allocates for itself stays open to libone. */
    FILE *stream = tmpfile();
    CHECK(one_is_at_start(stream) && fclose(stream) == 0);
    use_buffer();
}

static void on_alarm(UNUSED int number)
{
    use_buffer();
    handled++;
}

int main(int count, char **words)
{
    CHECK(count == 2);
    use_twice();
    if (strcmp(words[1], "coroutine") == 0) {
        static char stack[256 * 1024];
        ucontext_t coroutine, back;
        getcontext(&coroutine);
        coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
        coroutine.uc_link = &back;
        makecontext(&coroutine, use_twice, 0);
        swapcontext(&back, &coroutine);
    } else {
        signal(SIGALRM, on_alarm);
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, NULL);
        while (handled < SIGNALS)
            use_buffer();
        setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    }
    puts("reached");
}
#endif
