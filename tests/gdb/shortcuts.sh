#!/bin/bash
# Breakpoints and steps work in functions that are called within their own library, where
# a call skips the function's entry.
source "$(dirname "$0")/../lib.sh"

sources=../core/call-shortcuts
source "$HERE/gdb.sh"

# shellcheck disable=SC2016 # GDB's variables.
check_calls() {
    local line
    commands 'break one_exported' 'break one_local' run continue continue continue kill
    same_in_plain_gdb ./main slot
    line=$(grep -n 'return one_local(value)' "$HERE/$sources.c" | cut -d: -f1)
    commands "break call-shortcuts.c:$line" run step 'info symbol $pc' continue next kill
    same_in_plain_gdb ./main slot
    expect_line '^one_local.* in section'
}
ways='lazy hardened' each_way check_calls
