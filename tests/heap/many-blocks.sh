#!/bin/bash
# A million blocks can be live, and 200,000 with every other one freed do not use up the kernel's
# mappings.
source "$(dirname "$0")/../lib.sh"

source "$HERE/heap.sh"

need guard-regions
build
expect_output ok colored ./main 200000
expect_status $ABORTED 'use after free' colored ./main 1100000 use
! grep quarantine failure.err || fail "some blocks had no color"
