#!/bin/bash
# A breakpoint on a function that other compartments call is hit on each call, and the program then
# runs to its end.
source "$(dirname "$0")/../lib.sh"

need_ptrace
check_breakpoints() {
    run_gdb -ex 'set breakpoint pending on' -ex 'break two_call' -ex 'break innermost' -ex run \
        -ex continue -ex continue -ex continue -ex continue --args cloison run -- ./main
    [[ $(grep -Ec '^Breakpoint [0-9.]+, ' gdb.out) == 4 ]] || fail "$(cat gdb.out)"
    grep -q 'the total is 42' gdb.out || fail "$(cat gdb.out)"
}
sources=gdb ways=$FEW_WAYS each_way check_breakpoints
