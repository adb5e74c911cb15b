#!/bin/bash
# A forbidden access is reported at its line, and a library cannot have the report read for it.
source "$(dirname "$0")/../lib.sh"

source "$HERE/reports.sh"
need keys

echo '{"compartments": {"two": {"libraries": ["libtwo.so"], "confined": true}}}' >policy.json

check_stacks() {
    stops cloison run --policy ../policy.json ./main peek
    expect_stack two_peek middle one_outer main
    stops cloison run --policy ../policy.json ./main peek alternate signal
    expect_stack two_peek middle in_handler interrupt one_outer main

    stops cloison run --policy ../policy.json ./main mislead
    grep -q '#0 two_mislead' failure.err
    ! grep never_called failure.err || fail "the report shows the program's data"
    grep -q '#1 middle' failure.err
}
ways=lazy each_way check_stacks
