#!/bin/bash
# A handle that is forged, shifted or from a crossing that has ended is fatal. So is unwinding to a
# stack pointer that does not go with the handle.
source "$(dirname "$0")/../lib.sh"

source "$HERE/api.sh"

sources=trusted-stack build_way lazy
for handle in forged shifted stale; do
    for call in pop unwind; do
        expect_refusal 134 'not on the Trusted Stack' \
            cloison run --policy "$GRANT" ./main $handle $call
    done
done
expect_refusal 134 'stack pointer' cloison run --policy "$GRANT" ./main sound unwind
