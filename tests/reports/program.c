// Breaks a rule at the end of a chain of calls. The argument chooses the rule and the chain.
#include <sys/stat.h>

#include "tests/support/harness.h"

long one_outer(callback_fn *callback, long value);
long two_peek(long address);
long two_forbidden(long value);
long two_mislead(long address);

#if IN_ONE
long one_outer(callback_fn *callback, long value)
{
    return callback(value) + 1; // reported
}
#endif

#if IN_TWO
// Optimized, its first instruction is the one that faults, and runs in its gate.
long two_peek(long address)
{
    return *(const long *)address + 1; // reported
}

static inline __attribute__((always_inline)) long inlined(void)
{
    return getppid() + 1L; // reported
}

long two_forbidden(long value)
{
    return inlined() + value; // reported
}

// Its unwind table says that its return address is the word that it may not read.
__asm__(".text\n.globl two_mislead\n.type two_mislead, @function\ntwo_mislead:\n"
        ".cfi_startproc\n.cfi_def_cfa %rdi, 8\n"
        ".nops 8\nmov (%rdi), %rax\nret\n"
        ".cfi_endproc\n.size two_mislead, . - two_mislead");
#endif

#if IN_MAIN
static callback_fn *volatile act = two_forbidden;
static volatile long secret, seen;

NOINLINE static long never_called(long value)
{
    return seen += value;
}

NOINLINE static long middle(UNUSED long value)
{
    return act((long)&secret) + 1; // reported
}

static void in_handler(UNUSED int number, UNUSED siginfo_t *info, UNUSED void *context)
{
    seen = middle(0); // reported
}

static long interrupt(UNUSED long value)
{
    return raise(SIGALRM) + 1; // reported
}

static long in_thread(long value)
{
    return middle(value) + 1; // reported
}

// Ends the process as soon as the report has begun.
static void race(void)
{
    struct stat report = {0};
    start_thread(in_thread, 0);
    while (fstat(2, &report) == 0 && !report.st_size)
        continue;
    _exit(0);
}

int main(int count, char **arguments)
{
    static char alternate[256 * KIB];
    callback_fn *callback = middle;
    secret = (long)never_called + 1;
    for (int i = 1; i < count; i++) {
        if (strcmp(arguments[i], "peek") == 0)
            act = two_peek;
        if (strcmp(arguments[i], "mislead") == 0)
            act = two_mislead;
        if (strcmp(arguments[i], "alternate") == 0)
            use_alternate_stack(alternate, sizeof alternate);
        if (strcmp(arguments[i], "signal") == 0) {
            handle(SIGALRM, in_handler, SA_ONSTACK);
            callback = interrupt;
        }
        if (strcmp(arguments[i], "thread") == 0)
            join_thread(start_thread(in_thread, 0));
        if (strcmp(arguments[i], "race") == 0)
            race();
        if (strcmp(arguments[i], "leave") == 0)
            CHECK(chdir("/") == 0);
        if (strcmp(arguments[i], "replace") == 0)
            CHECK(rename("other.so", "libtwo.so") == 0);
    }
    seen = one_outer(callback, 0); // reported
}
#endif
