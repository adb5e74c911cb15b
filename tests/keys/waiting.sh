#!/bin/bash
# A stack share does not let a library's own thread take over one that waits in the kernel.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_frames() {
    local frame
    protect one confined "$(share one rw main stack)" "$(share one r main data)"
    allowed none
    for frame in program further libc; do
        stopped 'changing a saved return address .* on the stack of main' $frame
    done
    expect_refusal 134 'policy forbids changing a saved .* during a call to the kernel' guarded libc
}
ways='lazy fixed' each_way check_frames
