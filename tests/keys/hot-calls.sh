#!/bin/bash
# A confined library's repeated call does not take the general path, though its callee borrows its rights.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"
source "$ROOT/tests/support/general-path.sh"

check_calls() {
    protect one confined
    expect_no_general_path --policy policy.json
    protect one caged
    amend '.acls = [{subject: "one", permissions: "x", compartments: ["*"]}] |
        .syscalls = [{subject: "one", allow: []}]'
    expect_output "$(./main 5)" guarded 5
}
HERE=$ROOT/tests/core ways=hardened each_way check_calls
