#!/bin/bash
# A backtrace names each crossing, and the two tables agree with it.
source "$(dirname "$0")/../lib.sh"

source "$HERE/gdb.sh"

check_backtrace() {
    commands 'break innermost' run backtrace 'info compartments' 'info trusted-stack'
    debug "$@" -- ./main
    expect_frames innermost two-main two_inner one-two one_outer main-one calls main
    local two='"(lib|main:)two(\.so)?" \(ID: [0-9]+\)' main='"main(:main)?" \(ID: [0-9]+\)'
    expect_line "^#1 +<cross-compartment call>, from $two to $main"
    expect_line "^0 +$two +$main +0x[0-9a-f]+ +0x[0-9a-f]+ +0x[0-9a-f]+ <two_inner\\+"
    expect_line '^\* [0-9]+ +main(:main)? +no +0x[0-9a-f]+-0x[0-9a-f]+ +main$'
    expect_line '^  0 +\[libc\] .*libc\.so\.6'
}
ways='lazy split' each_way check_backtrace

stripped_copy stripped
cloison=$PWD/stripped/bin/cloison ways=fixed each_way check_backtrace --stats stats.json
