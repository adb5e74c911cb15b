#!/bin/bash
# Contention for one of the C library's own locks needs no grant of futex.
source "$(dirname "$0")/../lib.sh"
source "$HERE/acl.sh"
need syscall-dispatch

check_locks() {
    echo '{"syscalls": [{"subject": "libone.so", "allow": []}]}' >policy.json
    expect_output woken cloison run --policy policy.json -- ./main libc
    expect_violation 'the system call futex from libone.so' ./main own
}
ways=lazy each_way check_locks
