#!/bin/bash
# The allocation functions keep their contracts in each heap, through many sweeps.
source "$(dirname "$0")/../lib.sh"

source "$HERE/heap.sh"

build
CLOISON_HEAP_COLORS=2048 in_each_heap ./main
