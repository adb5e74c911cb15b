#!/bin/bash
# step, next, finish and advance stop where they do natively.
source "$(dirname "$0")/../lib.sh"

source "$HERE/gdb.sh"

check_steps() {
    local steps=()
    for _ in {1..26}; do steps+=(step); done
    commands 'break calls' run "${steps[@]}" 'advance two_inner' step finish finish next next \
        continue
    same_in_plain_gdb ./main
}
ways=fixed each_way check_steps
stripped_copy stripped
cloison=$PWD/stripped/bin/cloison run_with='--stats stats.json' ways=fixed each_way check_steps
check_crossings fixed/stats.json main-two=2 main-one=3 one-two=3 two-main=3

check_optimized() {
    commands 'break two_inner' run step backtrace finish finish 'print $' delete \
        'step 20' continue
    debug -- ./main
    expect_frames innermost two-main two_inner one-two one_outer main-one calls main
    expect_line '^Value returned is [$]1 = 6$'
    expect_line '^[$]3 = 106$'
    expect_line '^seen 354$'
}
ways='lazy split' each_way check_optimized
