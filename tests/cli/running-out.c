// usage: main WHAT. Uses up one resource.
#include "tests/support/harness.h"

#include <sys/mman.h>

long one_descend(long depth), one_bounce(long depth), main_bounce(long depth);
static volatile long endless = 1;

#if IN_ONE
long one_descend(long depth)
{
    volatile char frame[500] = {0};
    return endless ? one_descend(depth + 1) + frame[depth % 500] : 0;
}

long one_bounce(long depth)
{
    return endless ? main_bounce(depth + 1) + 1 : 0;
}
#endif

#if IN_MAIN
long main_bounce(long depth)
{
    return one_bounce(depth + 1) + 1;
}

// libone has no stack on this thread yet.
static long use_up(long size)
{
    // Neighbours with the same rights would count as one mapping.
    for (int i = 0; mmap(NULL, size, i % 2 ? PROT_READ : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
                         0) != MAP_FAILED;)
        i++;
    return one_descend(0);
}

static void report_stack(UNUSED int number)
{
    volatile char large[MIB];
    large[0] = 1;
    puts(large[0] ? "roomy" : "");
}

#define WHAT(wanted) if (strcmp(argv[1], wanted) == 0)

int main(UNUSED int argc, char **argv)
{
    WHAT("stack") return (int)one_descend(0);
    WHAT("thread") return (int)join_thread(start_thread(one_descend, 0));
    WHAT("crossings") return (int)one_bounce(0);
    WHAT("null") return *(volatile int *)endless;
    WHAT("mappings") return (int)join_thread(start_thread(use_up, 4 * KIB));
    WHAT("memory") return (int)join_thread(start_thread(use_up, MIB));
    WHAT("query")
    {
        stack_t stack;
        CHECK(sigaltstack(NULL, &stack) == 0);
        return stack.ss_flags != SS_DISABLE;
    }
    WHAT("handler")
    {
        struct sigaction action = {.sa_handler = report_stack, .sa_flags = SA_ONSTACK};
        return sigaction(SIGUSR1, &action, NULL) || raise(SIGUSR1);
    }
    return 2;
}
#endif
