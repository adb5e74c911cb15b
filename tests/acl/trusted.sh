#!/bin/bash
# A trusted function needs no grant and runs in its caller's compartment, so what it calls is judged
# as the caller's doing. Other callers still cross.
source "$(dirname "$0")/../lib.sh"

source "$HERE/acl.sh"

trust() {
    policy "{\"acls\": [$(grant libone.so x "$1")],
             \"trusted\": [{\"subject\": \"libone.so\", \"symbols\": [\"two_secret\"]}]}"
}
check_trust() {
    trust write
    expect_allowed ./main call table main
    # The third call of the C library is __cxa_finalize.
    check_crossings stats.json main-one=2 main-two=1 one-libc=3
    trust nothing
    expect_violation 'executing (__)?write from libone.so' ./main call
}
sources=routes ways='lazy no-plt' each_way check_trust
