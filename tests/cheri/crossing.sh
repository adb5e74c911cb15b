#!/bin/bash
# A crossing changes stacks, clears what carries no value, and gives the caller its registers back.
source "$(dirname "$0")/cheri.sh"

check() {
    local name
    build_program
    for name in cleared_on_call cleared_on_return nothing_left one_first two_first same_compartment \
        tail_calls nested; do
        passes ./main "$name"
    done
    stops "$FAULTED" '^cloison: the Trusted Stack is full' ./main too_deep
    says 'chain of calls: \.\.\. -> .*libone.so -> main'
    faults bounds main ./main stack_overflow

    passes --stats stats.json ./main few_tail_calls
    jq -e '[.edges[] | select(.caller == "libtwo.so" and .callee == "libone.so") | .count] == [20]' \
        stats.json >/dev/null || fail "the report is wrong: $(cat stats.json)"
}

on_each_target check
