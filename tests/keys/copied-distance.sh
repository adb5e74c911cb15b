#!/bin/bash
# A copied variable stays in place if the distance to its new page would spell wrpkru.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

echo 'long counter; void count(void) { counter++; }' >one.c
gcc -shared -fPIC one.c -o libone.so
# The function that reads the variable lies FILL bytes on. The program prints that distance.
cat >main.c <<'C'
#include <stdio.h>
extern const int distance_end[];
void count(void);
long get(void);
__asm__(".text; .fill " FILL ", 1, 0xcc; .globl get; .type get, @function; get: .cfi_startproc;"
        ".rept 8; nopl 0x100(%rax); .endr; mov counter(%rip), %rax; distance_end: ret; .cfi_endproc;"
        ".fill 0x200000 - " FILL ", 1, 0xcc");
int main(void) { count(); printf("%d %ld\n", distance_end[-1], get()); }
C
protect one confined
run_with_fill() {
    gcc -O2 "-DFILL=\"$1\"" main.c -L. -lone -Wl,-rpath,"$PWD" -o main
    read -r distance value < <(guarded)
    ((value == 1)) || fail "the library's count is lost"
}

run_with_fill 0
((distance < 0)) || fail "the variable has not moved"
wrpkru=$((0xffef010f - (1 << 32)))
fill=$((distance - wrpkru))
run_with_fill $((fill - 1))
((distance == wrpkru + 1)) || fail "the distance is $distance, so the next case would prove nothing"
run_with_fill $fill
((distance > 0)) || fail "the distance is $distance"
