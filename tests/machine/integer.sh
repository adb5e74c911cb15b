#!/bin/bash
# Integer C computes on both targets what it computes on the host.
source "$(dirname "$0")/../lib.sh"
source "$HERE/machine.sh"

cat >host.c <<'END'
#include <stdio.h>
void compute(void);
void put(char character) { putchar(character); }
int main(void) { compute(); }
END
gcc host.c "$HERE/integer.c" -o host
./host >expected
[[ $(sort -u expected | wc -l) == 4 ]]

for target in riscv morello; do
    for level in -O0 -O2; do
        build_image $target image "$HERE/integer.c" $level
        boot $target image | diff expected - || fail "$target $level"
    done
done
