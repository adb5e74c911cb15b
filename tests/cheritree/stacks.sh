#!/bin/bash
# A compartment keeps its frames and registers while a signal's handler or another coroutine runs.
source "$(dirname "$0")/../lib.sh"

source "$HERE/reach.sh"

build_way lazy
for mode in signal alternate suspended left; do
    echo "== $mode" >&2
    reach --at stop_here --from libone.so ./main $mode
    if grep -Fvxf found expected; then
        fail "those blocks are missing: $(cat reach.out)"
    fi
    expect_text reach.out 'on_stack (in the frame of one_enter) -> a block of 51 bytes'
    grep -Eq 'register r.* of one_enter.* -> a block of 52 bytes' reach.out || fail "$(cat reach.out)"
done
