#!/bin/bash
# A library that allocates through another gets all that it asks for, and not its host's other blocks.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_blocks() {
    rm -f policy.json
    cloison learn -o policy.json -- ./main small >/dev/null
    allowed large
    stopped 'writing the heap of libtwo.so from libone.so' hostile
    cloison check --strict --policy policy.json ./main >/dev/null
}
ways='lazy fixed' each_way check_blocks
