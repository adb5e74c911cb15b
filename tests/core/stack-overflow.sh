#!/bin/bash
# Endless recursion ends in SIGSEGV, within a library or across compartments, on any thread.
source "$(dirname "$0")/../lib.sh"

set_stack_limit 1024
check_overflows() {
    local kind place
    for kind in within across; do
        for place in first thread; do
            expect_status 139 '^cloison: stack overflow in' cloison run ./main $kind $place
            expect_status 139 '^cloison: stack overflow in' \
                cloison run --stats stats.json ./main $kind $place
        done
    done
}
ways="lazy split" each_way check_overflows
