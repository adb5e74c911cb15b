#!/bin/bash
# A library can be confined though the distance from a function to its gate would spell wrpkru.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check() {
    protect one confined
    allowed
}
each_way check
