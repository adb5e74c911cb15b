#!/bin/bash
# glibc's allocator grows by brk as it does natively, so a filter need not allow mmap, and freed memory
# goes back to the system.
source "$(dirname "$0")/../lib.sh"

source "$HERE/sandbox.sh"

gcc -fno-builtin -o main -x c - -lseccomp <<'END'
#include <seccomp.h>
#include <stdlib.h>
#include <unistd.h>
int main(void) {
    static void *blocks[2000];
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    if (seccomp_rule_add(filter, SCMP_ACT_KILL_PROCESS, SCMP_SYS(mmap), 0) || seccomp_load(filter))
        return 2;
    for (int i = 0; i < 2000; i++)
        blocks[i] = malloc(5000);
    char *grown = sbrk(0);
    for (int i = 0; i < 2000; i++)
        free(blocks[i]);
    return grown - (char *)sbrk(0) < 5000000;
}
END
./main
cloison run ./main
