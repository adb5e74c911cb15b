#!/bin/bash
# Breakpoints last through a second run, an exec and a reload, and count each thread's hits.
source "$(dirname "$0")/../lib.sh"

source "$HERE/gdb.sh"

check_lifetimes() {
    commands 'break plugin_triple' 'break innermost' 'run plugins' continue continue \
        'run exec' 'run' 'delete' continue
    same_in_plain_gdb ./main

    # GDB announces a thread's end in pieces, and the program's own line could land among them.
    commands 'set print thread-events off' 'break innermost' 'ignore 1 1000' run 'info breakpoints'
    run_with='--stats stats.json' same_in_plain_gdb ./main threads
    check_crossings stats.json main-one=40 one-two=40 two-main=40
}
ways=lazy each_way check_lifetimes
