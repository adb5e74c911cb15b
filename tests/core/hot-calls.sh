#!/bin/bash
# A call that has been made before does not take the general path again.
source "$(dirname "$0")/../lib.sh"
source "$ROOT/tests/support/general-path.sh"

ways=hardened each_way expect_no_general_path
