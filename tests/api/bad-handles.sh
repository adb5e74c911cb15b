#!/bin/bash
# A handle that is forged, shifted or from a crossing that has ended is fatal.
source "$(dirname "$0")/../lib.sh"

source "$HERE/api.sh"

sources=trusted-stack build_way lazy
for handle in forged shifted stale; do
    for call in pop unwind; do
        expect_refusal 134 '' cloison run --policy "$GRANT" ./main $handle $call
    done
done
