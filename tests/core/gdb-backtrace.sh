#!/bin/bash
# gdb's backtrace reaches main from two libraries deep.
source "$(dirname "$0")/../lib.sh"

need_gdb
check_backtrace() {
    local counting
    for counting in '' '--stats stats.json'; do
        # shellcheck disable=SC2086 # A list of options.
        run_gdb -ex run -ex backtrace --args cloison run $counting -- ./main
        grep -Eo '\<(innermost|two_call|through_both|main) \(' gdb.out | xargs >frames
        [[ $(<frames) == 'innermost ( two_call ( through_both ( main (' ]] || fail "$(cat gdb.out)"
    done
}
ways=$FEW_WAYS each_way check_backtrace
