#!/bin/bash
# The colored heap is divided among compartments too, also in a child.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_heap() {
    protect one confined "$(share one rw main heap other_block)"
    export run_with='--heap colored'
    if ! guarded main other write >first.out 2>first.err; then
        grep -q 'needs guard regions' first.err || fail "$(cat first.err)"
        skip "this kernel has no guard regions"
    fi
    allowed main other write
    allowed main other fork
    stopped 'writing the heap' main heap write
    stopped 'writing the heap' main heap fork
    stopped 'reading the heap' main large read
}
sources=trespass link_with=-Wl,--allow-shlib-undefined each_way check_heap
