#!/bin/bash
# A mapping that the program places among the heap's addresses is walked like any other.
source "$(dirname "$0")/../lib.sh"

source "$HERE/reach.sh"

gcc -o main -x c - <<'END'
#include <stdlib.h>
#include <sys/mman.h>
void **mappings[2];
void visit(void) {}
int main(void) {
    /* One in the colors' zone, and one in a pool's. */
    for (int i = 0; i < 2; i++) {
        long place = ((long)malloc(i ? 9000 : 9) & -4096) + (1L << 30);
        mappings[i] = mmap((void *)place, 4096, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
        *mappings[i] = malloc(777 + i);
    }
    /* No register is to be left with those blocks. */
    free(malloc(1));
    visit();
}
END
reach --at visit ./main
[[ $(grep -c ' mapping$' found) == 2 ]] || fail "the mappings are not reached: $(cat found)"
while read -r start end _; do echo $((end - start)); done <found >sizes
expect_text sizes 777 778
