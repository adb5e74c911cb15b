#!/bin/bash
# A sweep returns just those blocks to which no pointer remains, wherever a pointer is kept.
source "$(dirname "$0")/../lib.sh"

source "$HERE/heap.sh"

build
export CLOISON_HEAP_COLORS=2048
for size in 600 9000; do
    BY_PAGE=1 expect_output ok colored ./main $size
    expect_output ok quarantine ./main $size
done
BY_PAGE=1 expect_output ok unguarded ./main 600
IN_HANDLER=1 expect_output ok quarantine ./main 200000
# As when swap is in use.
expect_output ok without sysinfo cloison run --heap quarantine ./main 600
