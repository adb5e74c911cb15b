#!/bin/bash
# A confined library's repeated scanf, or printf with a writable format, does not take the general path.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"
source "$ROOT/tests/support/general-path.sh"

check_formats() {
    protect one confined
    LD_BIND_NOW=1 expect_no_general_path --policy policy.json
}
ways=hardened each_way check_formats
