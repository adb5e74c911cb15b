#!/bin/bash
# A guarded compartment cannot write the state of the runtime or of the loader.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_state() {
    local route
    for route in context trusted_stack runtime_data policy gate_links; do
        stopped "using Cloison's own state" $route
    done
    expect_refusal 134 "policy forbids using Cloison's own state" guarded runtime_frames
    expect_output reached cloison run --heap quarantine -- ./main heap_records
    expect_refusal 134 "policy forbids using Cloison's own state" guarded heap_records
    stopped "writing the loader's data" loader_data
    stopped "writing the loader's data" link_map
    stopped "writing the loader's data" freed_record
}

check_both() {
    protect two private
    check_state
    protect one confined
    check_state
}
sources=undo each_way check_both
