#!/bin/bash
# A repeated call of a function whose frame is lent does not take the general path, nor do its own calls.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"
source "$ROOT/tests/support/general-path.sh"

check_calls() {
    protect one confined "$(share one rw main stack | jq -c '.frames = ["lent_*"]')" \
        "$(share two rw main stack | jq -c '.frames = ["for_two"]')"
    amend '.compartments.two = {libraries: ["libtwo.so"], confined: true}'
    expect_no_general_path --policy policy.json
}
sources=lent-frames each_way check_calls
