#!/bin/bash
# Breakpoints work in a loop whose head lies under a function's jump to its gate: at the entry, at the
# head, and just after a branch that leads there.
source "$(dirname "$0")/../lib.sh"

sources=../core/entry-no-signal
source "$HERE/gdb.sh"

# shellcheck disable=SC2016 # GDB's variables.
check_loops() {
    local offset
    for offset in 0 1 15; do
        commands 'break main' run "break *one_after_push + $offset" continue 'print $rdi' continue \
            'print $rdi' delete continue
        run_with='--stats stats.json' same_in_plain_gdb ./main
        check_crossings stats.json main-one=7 main-two=7 two-one=7
    done
}
ways=lazy each_way check_loops
