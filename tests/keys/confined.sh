#!/bin/bash
# A confined compartment reads and writes no stack, data or heap of another, in one object or two.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_regions() {
    local region kind
    protect one confined
    for region in stack data heap large copied mapping; do
        kind=$region
        [[ $kind == stack || $kind == data ]] || kind=heap
        stopped "reading the $kind of .*main from one" main $region read
        stopped "writing the $kind of .*two.* from one" two $region write
    done
    for region in scanned streamed regrown; do
        stopped 'writing the heap of .*main from one' main $region write
    done
}
sources=trespass link_with=-Wl,--allow-shlib-undefined ways='lazy fixed split split-library' \
    each_way check_regions
