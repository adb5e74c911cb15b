#!/bin/bash
# Threads start, end and free each other's blocks during sweeps, while a signal handler allocates
# and after the first thread has ended.
source "$(dirname "$0")/../lib.sh"

source "$HERE/heap.sh"

build
CLOISON_HEAP_COLORS=2048 in_each_heap --stats stats.json ./main
check_json stats.json '.heap.sweeps > 10'
CLOISON_HEAP_COLORS=2048 in_each_heap ./main
