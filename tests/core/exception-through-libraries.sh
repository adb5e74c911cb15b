#!/bin/bash
# An exception from a constructor in one library passes through a second and is caught in the
# program. Each destructor on the way runs in its own compartment, with the shared C++ runtime or a
# copy in each object.
source "$(dirname "$0")/../lib.sh"

crossings=(main-one=5 one-two=6 two-one=3 main-two=2)
check_each_way "${crossings[@]}"
ways=lazy link_with="-static-libstdc++ -Wl,--exclude-libs,ALL" each_way \
    same_as_native ./main
