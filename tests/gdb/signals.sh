#!/bin/bash
# Backtraces lead from a handler to what it interrupted, also from one context to another.
source "$(dirname "$0")/../lib.sh"

source "$HERE/gdb.sh"

check_handlers() {
    commands 'break innermost' run backtrace 'info trusted-stack' continue backtrace
    debug -- ./main signals
    local handler=(innermost in_handler libc-main signal interrupt two-main two_inner
        one-two one_outer main-one)
    expect_frames "${handler[@]}" main "${handler[@]}" in_coroutine
    expect_line '^1 +"main".*<interrupted by a signal>$'
}
ways=fixed each_way check_handlers
