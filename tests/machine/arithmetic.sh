#!/bin/bash
# C computes on both targets what it computes on the host: integers, and on Morello floats too.
source "$(dirname "$0")/../lib.sh"
source "$HERE/machine.sh"

cat >host.c <<'END'
#include <stdio.h>
void compute(void);
void put(char character) { putchar(character); }
int main(void) { compute(); }
END
for target in riscv morello; do
    flags=(-ffp-contract=off -fno-math-errno "$([[ $target == morello ]] && echo -D || echo -U)FLOATS")
    gcc "${flags[@]}" host.c "$HERE/arithmetic.c" -lm -o host
    ./host >expected
    [[ $(sort -u expected | wc -l) == 4 ]]
    for level in -O0 -O2; do
        build_image $target image "$HERE/arithmetic.c" "${flags[@]}" -fbuiltin $level
        boot $target image | diff expected - || fail "$target $level"
    done
done
