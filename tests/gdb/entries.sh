#!/bin/bash
# Breakpoints work in functions that a trap or an island redirects, and in those that lend islands.
source "$(dirname "$0")/../lib.sh"

sources=entries
source "$HERE/gdb.sh"

# shellcheck disable=SC2016 # GDB's variables.
check_entries() {
    commands 'break main' run 'break *one_nothing' 'ignore 2 3' 'break *one_same + 2' \
        'break *one_add_two + 6' continue 'print $eax' continue continue 'print $eax' delete \
        continue
    run_with='--stats stats.json' same_in_plain_gdb ./main
    check_crossings stats.json main-one=9

    # The system call must stay hooked, so its neighbours cannot go back in place.
    commands 'break main' run 'break *one_set_limit + 7' continue
    debug -- ./main
    expect_line '^cloison: breakpoint 2 is disabled at .* redirected system call'
    expect_line '^seen 246$'
}
ways=lazy each_way check_entries
