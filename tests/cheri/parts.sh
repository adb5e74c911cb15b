#!/bin/bash
# The compartments that PT_C18N_NAME marks in one file have their own stacks, code bounds and rules.
source "$(dirname "$0")/cheri.sh"

check() {
    link_purecap main -DIN_MAIN "$SOURCE" -UIN_MAIN -DIN_LEFT "left=$SOURCE" -UIN_LEFT -DIN_RIGHT \
        "right=$SOURCE"
    passes ./main apart
    faults '(tag|bounds)' main:left ./main peek_at_part
    faults '(tag|bounds)' main:left ./main peek_at_default
    faults '(tag|bounds)' main ./main peek_from_default
    passes ./main write_variable

    policy '{"compartments": {"both": {"libraries": ["main:left", "main:right"]}}}'
    passes --policy policy.json ./main together
    policy '{"acls": [{"subject": "left", "permissions": "r", "symbols": ["right_variable"]}]}'
    faults permission main:left --policy policy.json ./main write_variable
    forbids 'executing right_stack from main:left' --policy policy.json ./main apart
    policy '{"acls": [{"subject": "main:left", "permissions": "rwx", "compartments": ["right"]}]}'
    passes --policy policy.json ./main write_variable
    policy '{"acls": [{"subject": "left", "permissions": "rwx", "compartments": [""]}]}'
    forbids 'accessing right_variable from main:left' --policy policy.json ./main apart
}

on_each_target check
