#!/bin/bash
# Confinement alone reuses a freed block with no sweep, but never in another region or the C runtime.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_reuse() {
    protect one confined
    expect_output 'program>program library>library end' guarded and-give-back
    run_with='--heap quarantine' expect_output end guarded
}
each_way check_reuse
