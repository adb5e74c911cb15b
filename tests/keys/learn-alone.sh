#!/bin/bash
# An unconfined library that no run has called can write its variables for its caller, if it never runs with other rights.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"
# The shared helpers of the program import from libtwo, and are not needed.
link_with=-Wl,--gc-sections

learn() {
    build_way lazy
    protect one confined
    cloison learn -o learned.json --policy policy.json ./main plain >/dev/null
    mv learned.json policy.json
}

learn
allowed zipped
for other_use in HAS_DESTRUCTOR ALSO_UNPACKS; do
    compile_with=-D$other_use learn
    stopped 'writing the data of libtwo.so' zipped
done
