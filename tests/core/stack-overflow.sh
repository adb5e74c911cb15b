#!/bin/bash
# Endless recursion ends in SIGSEGV, within a library or across compartments, on any thread.
source "$(dirname "$0")/../lib.sh"

set_stack_limit 1024
check_overflows() {
    local kind place
    for kind in within across; do
        for place in first thread; do
            ends_with=139 same_as_native ./main $kind $place
        done
    done
}
ways="lazy split" each_way check_overflows
