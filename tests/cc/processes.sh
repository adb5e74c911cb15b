#!/bin/bash
# fork copies the whole machine, and its two processes can share a pipe.
source "$(dirname "$0")/cc.sh"

# Only the built-in machine can fork.
unset CHERI_QEMU

check() {
    agrees_with_native
    passes --stats stats.json ./main
    diff expected out >&2
    jq -e '.edges | length > 0' stats.json >/dev/null
    policy '{"version": 1, "syscalls": [{"subject": "main", "allow": ["pipe2", "write", "exit_group"]}]}'
    stops "$ABORTED" 'policy forbids .*clone' --policy policy.json ./main
}

on_each_target check
