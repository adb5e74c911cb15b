#!/bin/bash
# Only the sealing compartment opens a handle, and a handle is no pointer. Without Cloison it is one.
source "$(dirname "$0")/../lib.sh"
source "$HERE/api.sh"

check_handles() {
    same_as_native ./main own
    ./main other
    ./main forged
    ./main follow
    expect_status 134 'policy forbids unsealing a handle of main.* from .*one' cloison run ./main other
    expect_status 134 'it is not a handle' cloison run ./main forged
    local status=0
    cloison run ./main follow || status=$?
    ((status == 139)) || fail "following a handle ends with $status"
}
ways='lazy split' each_way check_handles
