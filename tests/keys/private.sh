#!/bin/bash
# No other compartment reaches the memory of a private one, though that one still reaches theirs.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_regions() {
    local region
    protect two private
    for region in stack data heap copied mapping; do
        stopped 'reading the .* of two from' two $region read
    done
    stopped 'writing the heap of two from' two heap snprintf
    stopped 'writing the heap of two from' two heap free
    stopped 'reading the data of' two data sys-write
    allowed main heap write
    protect one private
    allowed main stack write
}
sources=trespass link_with=-Wl,--allow-shlib-undefined ways='lazy split' each_way check_regions
