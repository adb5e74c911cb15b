#!/bin/bash
# From two libraries deep, backtrace and _Unwind_Backtrace list the functions that they list
# natively: on the first thread, on another, and in a signal handler.
source "$(dirname "$0")/../lib.sh"

check_walks() {
    check_program main-one=3 one-two=3 two-main=3
    grep -q 'walk two_call through_both descend main' cloison.out || fail "$(cat cloison.out)"
}
link_with=-rdynamic each_way check_walks
