#!/bin/bash
# Blocks of different sizes do not keep one another out of the processor's cache.
source "$(dirname "$0")/../lib.sh"
source "$HERE/heap.sh"

build
expect_output ok quarantine ./main
