#!/bin/bash
# GDB attaches, stops in redirected entries, and leaves the process as it found it.
source "$(dirname "$0")/../lib.sh"

source "$HERE/gdb.sh"

need attaching

check_attach() {
    mkfifo output
    cloison run ./main wait >output &
    local pid=$!
    exec 3<output
    read -r _ <&3
    (
        commands 'break on_own_stack' continue backtrace detach
        debug -p "$pid"
        expect_frames two-main two_inner main-two main

        # This time GDB lets go as it exits.
        commands 'break on_own_stack' 'break two_bump' continue continue \
            'set variable may_end = 1'
        debug -p "$pid"
        expect_line '^Breakpoint 2, two_bump'
    ) || { kill "$pid" && exit 1; }
    wait "$pid" || fail "the program ended with status $?"
}
ways='lazy fixed' each_way check_attach
