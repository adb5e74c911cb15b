#!/bin/bash
# The stacks' reservations give way to a limit on memory, set before the start or after it.
source "$(dirname "$0")/../lib.sh"
same_as_native sh -c 'ulimit -v 400000; /bin/echo lowered'
(ulimit -v 200000 && same_as_native /bin/echo limited)
(set_stack_limit unlimited && ulimit -v 2000000 && same_as_native /bin/echo unlimited stack)

# Each coroutine waits with a crossing open, and so holds stacks of its own.
gcc -o coroutines -x c - <<'END'
#include <stdlib.h>
#include <ucontext.h>
static ucontext_t home, contexts[200];
static int count;
static int yield(const void *a, const void *b) { return swapcontext(&contexts[count], &home); }
static void run(void) { qsort((int[]){1, 2}, 2, sizeof(int), yield); }
int main(void) {
    for (; count < 200; count++) {
        getcontext(&contexts[count]);
        contexts[count].uc_stack = (stack_t){.ss_sp = malloc(65536), .ss_size = 65536};
        makecontext(&contexts[count], run, 0);
        swapcontext(&home, &contexts[count]);
    }
}
END
(ulimit -v 800000 && same_as_native ./coroutines)
