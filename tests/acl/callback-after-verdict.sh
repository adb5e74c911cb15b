#!/bin/bash
# A function that is handed to libc is checked at each call, although the call's own verdict is kept.
source "$(dirname "$0")/../lib.sh"

source "$HERE/acl.sh"

build_way lazy
restrict_one qsort
expect_allowed ./main
expect_violation "executing compare_foreign from $ONE" ./main foreign
