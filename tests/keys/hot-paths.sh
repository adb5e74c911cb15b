#!/bin/bash
# A confined library's streams and exceptions take no signal, and --stats counts those that are taken.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

# more_traps WORK CAUSES: how many more there are when the work is done 200 more times.
more_traps() {
    local count counts=()
    for count in 10 210; do
        run_with='--stats stats.json' expect_output "$(./main "$1" $count)" guarded "$1" $count
        counts+=("$(jq "[.traps | $2] | add" stats.json)")
    done
    echo $((counts[1] - counts[0]))
}

check_paths() {
    local work
    protect one confined
    for work in putchar stream exception leave; do
        [[ $(more_traps $work '.[]') == 0 ]] || fail "the work \"$work\" takes signals"
    done
    for work in leave-as-other-type leave-by-other-caller; do
        expect_status 134 'terminate called' ./main $work 3 >native.out
        expect_status 134 'terminate called' guarded $work 3 >guarded.out
        cmp native.out guarded.out
    done
    [[ $(more_traps data .protection_key) == 200 && $(more_traps data .single_step) == 200 ]] ||
        fail "the writes to the C runtime's data are not counted"
    # A policy that does not grant the call keeps working.
    amend '.acls = [{subject: "one", permissions: "rx", symbols: ["_Z*", "__cxa*", "stdout", "opterr"]}]'
    expect_output "$(./main putchar 5)" guarded putchar 5
}
ways='lazy clang' each_way check_paths
