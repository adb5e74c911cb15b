#!/bin/bash
# A sweep neither ends nor prolongs another thread's wait or transfer, and the program's own signals
# still end it.
source "$(dirname "$0")/../lib.sh"

source "$HERE/heap.sh"

build
expect_output ok quarantine --stats stats.json ./main
check_json stats.json '.heap.sweeps > 1'
CLOISON_HEAP_COLORS=2048 expect_output ok colored ./main
need keys
build blocked-calls -Wl,--no-as-needed -l:libz.so.1
echo '{"compartments": {"z": {"libraries": ["libz.so*"], "confined": true}}}' >policy.json
expect_output ok cloison run --policy policy.json ./blocked-calls
