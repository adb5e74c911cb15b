#!/bin/bash
# A fortified jump to a function that has returned still aborts, in the same compartment or another.
source "$(dirname "$0")/../lib.sh"

check_aborts() {
    local owner
    for owner in program library; do
        expect_status 134 'uninitialized stack frame' ./main $owner
        expect_status 134 'uninitialized stack frame|^cloison: .*jump' cloison run -- ./main $owner
    done
}
ways="hardened split-library" each_way check_aborts
