#!/bin/bash
# Breakpoints in redirected entries behave as they do natively, and every call still crosses.
source "$(dirname "$0")/../lib.sh"

source "$HERE/gdb.sh"

check_breakpoints() {
    commands 'tbreak main' 'break two_bump' 'break innermost if value > 3' 'break two_inner' \
        "break gdb/program.c:$(grep -n 'seen = sum' "$HERE/program.c" | cut -d: -f1)" \
        'ignore 4 2' 'commands 2' 'print two_bumps' continue end run 'tbreak one_outer' \
        continue continue continue continue continue 'info breakpoints' continue
    run_with='--stats stats.json' same_in_plain_gdb ./main
    check_crossings stats.json main-two=2 main-one=3 one-two=3 two-main=3
}
check_with_full_cache() {
    cloison run ./main >/dev/null
    check_breakpoints
}
ways='fixed clang split' each_way check_with_full_cache
# While the helper fills the cache, GDB takes its breakpoints out and puts them back.
CLOISON_CACHE=$PWD/empty-cache ways=lazy each_way check_breakpoints
