#!/bin/bash
# A preloaded library interposes as it does natively, from a compartment of its own, even on
# functions that Cloison hooks.
source "$(dirname "$0")/../lib.sh"

check_preloaded() {
    LD_PRELOAD=$PWD/libplugin.so check_program main-plugin=2 plugin-one=1
    grep -qx "103" cloison.out || fail "the preloaded library was not used"
}
ways=$SEPARATE_WAYS each_way check_preloaded
