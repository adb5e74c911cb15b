#!/bin/bash
# --stats counts the heap's work, and shows that sweeps start when they should and no sooner.
source "$(dirname "$0")/../lib.sh"

source "$HERE/heap.sh"

build
measure() {
    "$1" --stats stats.json ./main "$2" "$3"
    check_json stats.json ".heap | .mode == \"$1\" and .frees == $3"
    # The loader makes a few of its own.
    check_json stats.json ".heap.allocations - $2 - $3 | . >= 0 and . < 5"
    check_json stats.json ".heap | (.sweeps > 0) == (.longest_pause_ns > 0) and $4"
}
# A quarter of the heap is a third of what is live.
measure quarantine 30000 9800 '.sweeps == 0 and (.peak_bytes / 10240 | floor) == 3980'
measure quarantine 30000 10200 '.sweeps == 1 and .peak_bytes < 40100 * 1024'
# Colored memory is reused at once.
CLOISON_HEAP_COLORS=10000 measure colored 1000 8890 '.sweeps == 0 and .peak_bytes < 1005 * 1024'
CLOISON_HEAP_COLORS=10000 measure colored 1000 8910 '.sweeps == 1'

cloison run --stats stats.json ./main 1 1
check_json stats.json 'has("heap") | not'
