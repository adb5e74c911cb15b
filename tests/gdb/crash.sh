#!/bin/bash
# A fault in an instruction that runs in a gate is shown in its function, live and in a core file.
source "$(dirname "$0")/../lib.sh"

source "$HERE/gdb.sh"

CHAIN=(two_load main-two crash two-main two_inner one-two one_outer main-one main)

check_crash() {
    commands run backtrace
    debug -- ./main crash
    expect_frames "${CHAIN[@]}"

    need core-files
    bash -c 'ulimit -c unlimited && cloison run ./main crash; true' 2>/dev/null
    local cores=(core*)
    [[ -f ${cores[0]} ]] || fail "there is no core file"
    commands backtrace 'info trusted-stack'
    debug -c "${cores[0]}" -- ./main
    sed -i '0,/^#0/{/^#0/d}' gdb.out
    expect_frames gate "${CHAIN[@]}"
    expect_line '^Running in "libtwo.so"'

    rm -r "$CLOISON_CACHE"
    debug -c "${cores[0]}" -- ./main
    expect_frames "${CHAIN[@]:1}"
}
CLOISON_CACHE=$PWD/own-cache ways=lazy each_way check_crash
