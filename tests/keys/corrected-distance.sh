#!/bin/bash
# Gates that cannot lie at their planned address go where no corrected distance spells wrpkru.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"
need one-machine

# The gate of `locate` takes over its first instruction. The program prints that distance.
cat >one.c <<'C'
char room[32 << 20];
__asm__(".text; .globl locate; .type locate, @function; locate: .cfi_startproc;"
        "lea start + " OFFSET "(%rip), %rax; start: ret; .cfi_endproc");
C
cat >main.c <<'C'
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
extern const char locate[];
int main(void)
{
    const char *gate = locate + 5 + *(const int *)(locate + 1);
    printf("%d\n", *(const int *)((const char *)memmem(gate, 64, "\x48\x8d\x05", 3) + 3));
}
C
protect one confined
# With no randomization the stack is where the gates were planned to be.
run_with_offset() {
    gcc -shared -fPIC "-DOFFSET=\"$1\"" one.c -o libone.so
    gcc -fPIC -pie main.c -L. -lone -Wl,-rpath,"$PWD" -o main
    guarded >/dev/null
    setarch -R cloison run --policy policy.json -- ./main
}

distance=$(run_with_offset 0)
wrpkru=$((distance & ~0xffffff | 0xef010f))
((wrpkru >= distance)) || wrpkru=$((wrpkru + (1 << 24))) # The offset must stay within the library.
expect_output $((wrpkru + 1)) run_with_offset $((wrpkru + 1 - distance))
moved=$(run_with_offset $((wrpkru - distance)))
((moved != wrpkru && (moved - wrpkru) % 4096 == 0)) || fail "the distance is $moved"
