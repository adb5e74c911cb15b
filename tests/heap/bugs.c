// usage: bugs NAME [SIZE]. Makes one mistake, says "passed", and goes on as a program would.
#include "tests/heap/churn.h"

#include <malloc.h>

static char global[2][32];
static volatile char sink;

static NOINLINE char *make(size_t size)
{
    return malloc(size); // allocated here
}

static NOINLINE void drop(char *block)
{
    free(block); // freed here
    KEEP_FRAME();
}

static NOINLINE void overrun(volatile char *bytes, size_t size)
{
    for (size_t i = 0; i <= size; i++)
        bytes[i] = 0;
}

static void exit_quietly(UNUSED int number)
{
    _exit(0);
}

static void *read_block(void *block)
{
    sink = *(char *)block;
    return NULL;
}

/* As thread pools start their workers. */
static void read_with_signals_blocked(char *block)
{
    sigset_t all, seen;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    pthread_sigmask(SIG_SETMASK, NULL, &seen);
    CHECK(sigismember(&seen, SIGSEGV));
    pthread_create(&thread, NULL, read_block, block);
    pthread_join(thread, NULL);
}

static char *volatile handlers_block;

static void read_in_handler(UNUSED int number)
{
    read_block(handlers_block);
}

static void raise_with_full_mask(char *block)
{
    struct sigaction action = {.sa_handler = read_in_handler};
    sigfillset(&action.sa_mask);
    sigaction(SIGUSR1, &action, NULL);
    handlers_block = block;
    raise(SIGUSR1);
}

#define BUG(wanted) if (strcmp(arguments[1], wanted) == 0)

int main(int count, char **arguments)
{
    size_t size = count > 2 ? strtoul(arguments[2], NULL, 10) : 40;
    char local[2][32], *volatile block = make(size), *next = make(size), *volatile null = NULL;
    BUG("ignored-after-free") signal(SIGSEGV, SIG_IGN);
    BUG("handled") signal(SIGSEGV, exit_quietly);
    if (strstr(arguments[1], "free") || strstr(arguments[1], "handled"))
        drop(block);
    BUG("heap-overflow") overrun(block, size);
    BUG("stack-overflow") overrun(local[0], sizeof local[0]);
    BUG("global-overflow") overrun(global[0], sizeof global[0]);
    BUG("out-of-bounds-read") sink = block[size + 4];
    BUG("out-of-bounds-write") block[size + 200] = 0;
    BUG("read-after-free") sink = block[size / 2]; // used here
    BUG("write-after-free") block[size / 2] = 1;
    BUG("libc-after-free") printf("%.1s", block);
    BUG("kernel-after-free") CHECK(write(1, block, 1) < 0 && errno == EFAULT);
    BUG("handled") sink = *block;
    BUG("ignored-after-free") sink = *block;
    BUG("blocked-after-free") read_with_signals_blocked(block);
    BUG("handler-after-free") raise_with_full_mask(block);
    BUG("double-free") free(block);
    BUG("realloc-after-free") sink = !realloc(block, 1);
    BUG("size-after-free") sink = !malloc_usable_size(block);
    BUG("invalid-interior") free(next + 16);
    BUG("invalid-stack") free(local);
    BUG("null-dereference") sink = *null;
    BUG("uninitialized-read") sink = *make(size);
    CHECK(write(1, "passed\n", 7) == 7);
    if (!strstr(arguments[1], "free"))
        free(block);
    churn(2);
}
