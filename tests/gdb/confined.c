// Makes the runtime take each of its own signals. A confined library binds lazily, makes a system
// call of its own, and reads the description of a signal on the program's stack.
#include <sys/syscall.h>

#include "tests/support/harness.h"

extern long one_count;
long one_bump(void);
void one_handle(int number, siginfo_t *info, void *context);
long one_peek(const long *place);
long one_direct(void);
void one_abort(void);

#if IN_ONE
long one_count = 40;

long one_bump(void)
{
    one_count++;
    long twice = 2 * one_count;
    return twice + (getppid() < 0);
}

long one_peek(const long *place)
{
    return *place + 1;
}

long one_direct(void)
{
    long result = SYS_getuid;
    __asm__ volatile("syscall" : "+a"(result) : : "rcx", "r11", "memory");
    return result >= 0;
}

void one_handle(UNUSED int number, siginfo_t *info, UNUSED void *context)
{
    long sent = info->si_signo;
    one_count += sent;
}

void one_abort(void)
{
    kill(getpid(), SIGABRT);
    KEEP_FRAME();
}
#endif

#if IN_MAIN
volatile long seen;
static long secret = 1234;
static const long *volatile nowhere;

static void in_handler(UNUSED int number, UNUSED siginfo_t *info, UNUSED void *context)
{
    CHECK(write(1, "seen in the handler\n", 20) == 20);
    _exit(0);
}

// The policy lends its frame, so it runs on another stack than its caller.
NOINLINE static long lend_local(void)
{
    long local = 5;
    return one_peek(&local);
}

NOINLINE static void calls(void)
{
    seen += one_bump();
    seen += one_bump();
    seen += one_direct();
    handle(SIGALRM, one_handle, 0);
    CHECK(raise(SIGALRM) == 0);
    CHECK(raise(SIGALRM) == 0);
    seen += one_count;
    seen += lend_local();
    seen += lend_local();
}

// The runtime has a function of this name too.
NOINLINE static void die(void)
{
    seen++;
}

int main(int count, char **arguments)
{
    const char *mode = count > 1 ? arguments[1] : "";
    if (strcmp(mode, "handled") == 0)
        handle(SIGSEGV, in_handler, 0);
    if (strcmp(mode, "crash") == 0 || strcmp(mode, "handled") == 0) {
        seen = one_peek(nowhere);
    } else if (strcmp(mode, "peek") == 0) {
        die();
        seen = one_peek(&secret);
    } else if (strcmp(mode, "freed") == 0) {
        long *volatile block = malloc(sizeof *block);
        free(block);
        seen = *block; // NOLINT(clang-analyzer-unix.Malloc)
    } else if (strcmp(mode, "abort") == 0) {
        one_abort();
    } else {
        calls();
    }
    printf("seen %ld\n", seen);
}
#endif
