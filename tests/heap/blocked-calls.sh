#!/bin/bash
# A sweep neither ends nor prolongs another thread's wait, and the program's own signals still end
# it.
source "$(dirname "$0")/../lib.sh"

source "$HERE/heap.sh"

build
expect_output ok quarantine --stats stats.json ./main
check_json stats.json '.heap.sweeps > 1'
