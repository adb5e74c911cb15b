#!/bin/bash
# Confinement alone reuses a freed block with no sweep, but never in another region, nor one of the C runtime's small ones.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

# Large blocks are kept only where mincore may be asked.
more=()
if has no-seccomp-filter; then
    more=(large)
fi

check_reuse() {
    protect one confined
    expect_output 'buffer program>program library>library end' guarded "${more[@]}"
    run_with='--heap quarantine' expect_output end guarded
}
each_way check_reuse
