#!/bin/bash
# After fork each process has a heap of its own, in which what was freed before stays freed.
source "$(dirname "$0")/../lib.sh"

source "$HERE/heap.sh"

build
export CLOISON_HEAP_COLORS=2048
in_each_heap ./main
for heap in colored unguarded; do
    $heap ./main use 2>messages
    [[ $(grep -c '^cloison: use after free' messages) == 6 ]] || fail "$heap: $(cat messages)"
done
