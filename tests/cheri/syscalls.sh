#!/bin/bash
# Only code whose capability has the permission makes system calls, and only those of its list.
source "$(dirname "$0")/cheri.sh"

WITH=(--policy policy.json ./main)

check() {
    local route
    build_program
    forbids 'the direct system call write from libone.so' ./main direct
    prints ''
    passes ./main by_libc
    prints hello
    passes ./main bad_arguments
    prints ''

    policy '{"syscalls": [{"subject": "libone.so", "allow": ["write"], "direct": true}]}'
    passes "${WITH[@]}" direct
    prints hello
    forbids 'the direct system call exit_group from libone.so' "${WITH[@]}" direct_exit
    stops "$ABORTED" 'libone.so made call 7, which is no system call' "${WITH[@]}" private_call

    policy '{"syscalls": [{"subject": "libone.so", "allow": ["write"]}]}'
    passes "${WITH[@]}" by_libc
    forbids 'the direct system call write from libone.so' "${WITH[@]}" direct

    policy '{"syscalls": [{"subject": "libone.so", "allow": ["rt_sigaction", "setitimer"]}]}'
    passes "${WITH[@]}" own
    for route in by_libc by_tail_call; do
        forbids 'the system call write from libone.so' "${WITH[@]}" "$route"
    done
    forbids 'the system call exit_group from libone.so' "${WITH[@]}" by_handler
}

on_each_target check
