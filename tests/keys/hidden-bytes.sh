#!/bin/bash
# A library can be confined though the bytes of wrpkru span two instructions, or lie among its constants.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_places() {
    protect one confined
    expect_output runnable ./main seam
    expect_output gone guarded seam
    expect_output runnable ./main constants
    expect_output readable guarded constants
}
link_one_with=-Wl,-z,noseparate-code each_way check_places
