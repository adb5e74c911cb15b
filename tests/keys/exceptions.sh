#!/bin/bash
# An exception passes through a confined library with no share, and does not lend it the thrower's rights.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_landings() {
    protect one confined
    allowed nowhere
    stopped 'writing the data of .*main from one' destructor
    stopped 'writing the data of .*main from one' handler
}
ways='lazy split' each_way check_landings

check_own_unwinder() {
    protect one confined
    stopped 'an exception from main into one' destructor
}
rm -r lazy
link_with='-static-libgcc -static-libstdc++ -Wl,--exclude-libs,ALL' each_way check_own_unwinder
