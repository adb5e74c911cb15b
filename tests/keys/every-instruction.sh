#!/bin/bash
# A signal may land on any instruction of a crossing that changes rights.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

need ptrace
export UNDER_CLOISON=yes
check_handlers() {
    protect one confined
    amend '.compartments["libtwo.so"] = {deputy: true}'
    expect_output '' guarded library plain
    expect_output '' guarded jump plain
    amend ".shares = [$(share one rw main stack)]"
    expect_output '' guarded library plain
}
HERE=$ROOT/tests/core sources=signal-every-instruction each_way check_handlers
