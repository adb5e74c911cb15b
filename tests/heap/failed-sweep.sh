#!/bin/bash
# A sweep that cannot see everything releases nothing and says so, and a later one catches up.
source "$(dirname "$0")/../lib.sh"

source "$HERE/heap.sh"

build
quarantine ./main thread 2>messages
grep -q 'wait for a later sweep: a thread does not stop' messages
without msync cloison run --heap quarantine ./main files 2>messages
grep -q 'wait for a later sweep: .*maps' messages
