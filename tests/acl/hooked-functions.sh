#!/bin/bash
# The functions that Cloison takes over, and the C library's system-call wrappers, can be denied
# like any other. The memory routines cannot.
source "$(dirname "$0")/../lib.sh"

source "$HERE/acl.sh"

check_denials() {
    local name names=(longjmp swapcontext pthread_create dlopen dlsym sigaction execve fork system)
    restrict_one
    expect_allowed ./main memcpy
    for name in "${names[@]}"; do
        expect_violation "executing [_a-z]*${name}[_a-z]* from $ONE" ./main "$name"
    done
}
ways='lazy no-plt hardened' compile_with=-fno-builtin each_way check_denials
