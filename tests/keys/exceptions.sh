#!/bin/bash
# An exception passes through a confined library with no share, and does not lend it the thrower's rights.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_landings() {
    protect one confined
    allowed nowhere
    stopped 'writing the data of .*main from one' destructor
    stopped 'writing the data of .*main from one' handler
    amend ".shares = [$(share one r main data), $(share one rw main stack)]"
    stopped 'an exception from .*one to land in .*main, having passed no crossing' false-table
}
ways='lazy split' each_way check_landings

# Nor does a private thrower lend its own.
check_private() {
    echo '{"compartments": {"main": {"libraries": ["main"], "private": true}}}' >policy.json
    allowed nowhere
    stopped 'writing the data of main from libone.so' destructor
    stopped 'writing the data of main from libone.so' handler
}
ways=lazy each_way check_private

# An unwinder of the program's own would land in the library unseen.
g++ -O2 -DIN_ONE -shared -fPIC -o libone.so "$HERE/exceptions.cc"
g++ -O2 -DIN_MAIN -o main "$HERE/exceptions.cc" -static-libgcc -static-libstdc++ -L. -lone \
    -Wl,--exclude-libs,ALL,-rpath,"$PWD"
protect one confined
stopped 'an exception from main into one' destructor
