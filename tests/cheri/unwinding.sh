#!/bin/bash
# longjmp drops crossings as returns would, by the dl_c18n functions, which check their handles.
source "$(dirname "$0")/cheri.sh"

check() {
    build_program
    passes ./main repeatedly
    passes ./main to_the_middle
    passes ./main trampoline_target
    stops "$ABORTED" 'main passed a handle that is not on the Trusted Stack' ./main to_a_returned_call
    stops "$ABORTED" 'main passed a handle that is not on the Trusted Stack' ./main forged_handle
    stops "$ABORTED" 'libone.so asked to unwind to a stack pointer that is not its' ./main borrowed_handle
    stops "$ABORTED" 'main passed a handle that is not on the Trusted Stack' ./main out_of_exit
    faults seal main ./main read_handle

    forbids 'executing dl_c18n_get_trusted_stack from libone.so' ./main walk
    says 'needs an explicit grant'
    policy '{"acls": [{"subject": "libone.so", "permissions": "x", "symbols": ["dl_c18n_*"]}]}'
    passes --policy policy.json ./main walk
    stops "$ABORTED" 'no room for a frame' --policy policy.json ./main no_room
    policy '{"acls": [{"subject": "main", "permissions": "x", "compartments": ["*"]}]}'
    stops "$ABORTED" 'main tried to return past its caller' --policy policy.json ./main to_the_loader
}

on_each_target check
