#!/bin/bash
# Constructors and destructors run in order, each in its own compartment; arguments and status pass.
source "$(dirname "$0")/cheri.sh"

STARTS=$'libtwo.so starts\nlibone.so starts\nmain starts'
ENDS=$'main ends\nlibone.so ends\nlibtwo.so ends'

# ends_with STATUS OUTPUT ARGUMENT...
ends_with() {
    run ./main "${@:3}"
    ((status == $1)) || fail "status $status, not $1: $(cat err)"
    prints "$2"
}

check() {
    build_program
    ends_with 42 "$STARTS"$'\na\xff\x01\n'"$ENDS" returns $'a\xff\x01\n'
    ends_with 44 "$STARTS"$'\n'"$ENDS" exits
    ends_with 5 "$STARTS" exits_at_once
}

on_each_target check
