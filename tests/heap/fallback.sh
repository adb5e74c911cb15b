#!/bin/bash
# When colors or mappings run out, the program is told once and goes on, and the blocks that have
# colors keep them.
source "$(dirname "$0")/../lib.sh"

source "$HERE/heap.sh"

build many-blocks
check() {
    expect_status $ABORTED 'use after free' "${@:2}" use >out
    [[ $(<out) == ok && $(grep -c "$1.*fall back to quarantine" failure.err) == 1 ]] ||
        fail "no single notice from ${*:2}"
}
CLOISON_HEAP_COLORS=2048 check 'colors have run out' colored ./many-blocks 5000
need mappings-below 800000
check 'no guard regions' unguarded ./many-blocks 200000
