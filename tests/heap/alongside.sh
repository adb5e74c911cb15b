#!/bin/bash
# A large heap is swept while the program runs, and a dangling pointer that moves is still found.
source "$(dirname "$0")/../lib.sh"

source "$HERE/heap.sh"

need write-tracking
need no-seccomp-filter
build
ulimit -n 1024
# Under a filter that was there first, a sweep does all its reading in one pause.
expect_output paused without sysinfo cloison run --heap quarantine ./main
for interference in '' close faults fork; do
    expect_output alongside quarantine ./main $interference
done
