#!/bin/bash
# Colors stay retracted when the memory behind them moves to a huge page, and can be afterwards.
source "$(dirname "$0")/../lib.sh"

source "$HERE/heap.sh"

build
for block in early late; do
    expect_status $ABORTED 'use after free: read of .* block of 900 bytes' colored ./main $block
done
