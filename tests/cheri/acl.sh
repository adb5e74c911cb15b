#!/bin/bash
# A policy decides which capabilities a compartment is linked with.
source "$(dirname "$0")/cheri.sh"

WITH=(--policy policy.json ./main)

# grant DATA_PERMISSIONS
grant() {
    policy '{"acls": [{"subject": "libone.so", "permissions": "x", "symbols": ["two_open", "signal"]},
        {"subject": "libone.so", "permissions": "'"$1"'", "symbols": ["two_variable"]}]}'
}

check_acls() {
    local route
    grant r
    passes "${WITH[@]}" open
    passes "${WITH[@]}" unrestricted
    for route in secret by_pointer handler; do
        forbids 'executing two_secret from libone.so' "${WITH[@]}" "$route"
    done
    says 'it belongs to libtwo.so; the rule in force is at policy.json:1:11'
    forbids 'executing two_alias from libone.so' "${WITH[@]}" alias
    says 'chain of calls: .* -> main -> libone.so$'
    stops 0 'executing two_secret from libone.so \(let pass by --audit\)' --audit "${WITH[@]}" secret
    [[ $(grep -c 'policy forbids' err) == 1 ]] || fail "--audit reports it more than once"

    passes "${WITH[@]}" reads
    faults permission libone.so "${WITH[@]}" writes
    grant rw
    passes "${WITH[@]}" writes
    policy '{"acls": [{"subject": "libone.so", "permissions": "x", "symbols": ["two_open"]}]}'
    forbids 'accessing two_variable from libone.so' "${WITH[@]}" open
}

check_other_rules() {
    policy '{"exports": [{"owner": "libtwo.so", "symbols": ["two_secret"], "to": ["main"]}]}'
    passes "${WITH[@]}" unrestricted
    forbids 'executing two_alias from libone.so' "${WITH[@]}" alias
    stops 132 'illegal instruction in main' ./main one_stack_for_both
    policy '{"trusted": [{"subject": "libone.so", "symbols": ["two_open"]}]}'
    passes "${WITH[@]}" one_stack_for_both
    policy '{"compartments": {"both": {"libraries": ["libone.so", "libtwo.so"]}}}'
    passes "${WITH[@]}" one_stack_for_both
    policy '{"compartments": {"a": {"libraries": ["libone.so"]}, "b": {"libraries": ["libo*"]}}}'
    stops 125 'libone.so is assigned to compartment [ab] and [ab]' "${WITH[@]}" open
    policy '{"compartments": {"a": {"libraries": ["libone.so"], "private": true}}}'
    stops 125 'policy.json:1:[0-9]+: "private" cannot be enforced' "${WITH[@]}" open
    policy '{"compartments": {"a": {"libraries": ["libone.so"], "native_stack": true}}}'
    stops 125 'libone.so needs the thread.s native stack' "${WITH[@]}" open
}

check() {
    build_program
    check_acls
    check_other_rules
}

on_each_target check
