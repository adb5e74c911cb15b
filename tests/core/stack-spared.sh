#!/bin/bash
# With no policy, a library that runs only the compiler's constructors gets no stack. Any other
# constructor gets one, and a policy still sees them all.
source "$(dirname "$0")/../lib.sh"

cat >main.c <<'END'
#include <stdio.h>
int main(void)
{
    int stacks = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    for (unsigned long low, high; fscanf(maps, "%lx-%lx%*[^\n]", &low, &high) == 2;)
        stacks += high - low == 8 << 20;
    printf("%d\n", stacks);
}
END
echo 'int idle(void) { return 1; }' >idle.c
# Like the compiler's, it has no unwind table.
cat >busy.s <<'END'
    .text
    .p2align 4
    .type start, @function
start:
    mov getpid@GOTPCREL(%rip), %rax
    jmp *%rax
    .section .init_array, "aw"
    .quad start
    .section .note.GNU-stack, "", @progbits
END
cc -shared -fPIC -o libidle.so idle.c
cc -shared -o libbusy.so busy.s
cc -o main main.c
ulimit -s 8192

expect_output 1 env LD_PRELOAD=./libidle.so cloison run ./main
expect_output 2 env LD_PRELOAD=./libbusy.so cloison run ./main
expect_output 2 env LD_PRELOAD=./libidle.so cloison run --stats stats.json ./main
echo '{"acls": [{"subject": "libidle.so", "permissions": "x", "symbols": ["getpid"]}]}' >policy.json
expect_output 2 env LD_PRELOAD=./libidle.so cloison run --policy policy.json ./main
