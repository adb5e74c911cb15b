#!/bin/bash
# The colored heap is divided among compartments too, also in a child.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

need guard-regions
check_heap() {
    protect one confined "$(share one rw main heap other_block)"
    export run_with='--heap colored'
    allowed main other write
    allowed main other fork
    stopped 'writing the heap' main heap write
    stopped 'writing the heap' main heap fork
    stopped 'reading the heap' main large read
}
sources=trespass link_with=-Wl,--allow-shlib-undefined each_way check_heap
