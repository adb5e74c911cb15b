#!/bin/bash
# One byte past a local, a global or a heap block stops the program, and so does a use after free.
source "$(dirname "$0")/cc.sh"

check() {
    for level in -O0 -O2; do
        compile "$level" -o main "$SOURCE"
        for kind in local below large sized alloca global end thread heap strcpy variadic; do
            passes ./main "$kind"
            faults bounds main ./main "$kind" beyond
        done
    done
    faults permission main ./main constant beyond
    faults tag main ./main forged beyond
    passes ./main stack
    stops "$FAULTED" 'main has overflowed its stack of 8192 KiB' ./main stack beyond
    passes ./main reused
    # Morello does not say which register was used, so it cannot name the block.
    run ./main reused beyond
    says 'use after free: the block of 13 bytes|a sweep untags each pointer to a freed block'
    run ./main abort
    ((status == ABORTED)) || fail "abort gave status $status"
    if [[ $target == riscv ]]; then
        passes --heap colored ./main freed
        run --heap colored ./main freed beyond
        says 'use after free'
    fi
    # The host takes a buffer only within its bounds, and keeps /proc closed. QEMU has no host.
    local CHERI_QEMU=
    passes ./main read
    run ./main read beyond
    ((status == 14)) || fail "a read past a buffer gave $status, and not EFAULT"
    passes ./main open main
    run ./main open /proc/self/status
    ((status == 13)) || fail "opening a file of /proc gave $status, and not EACCES"
    policy '{"syscalls": [{"subject": "main", "allow": ["exit_group", "read"]}]}'
    stops "$ABORTED" 'policy forbids .*openat' --policy policy.json ./main open main
    policy '{"paths": [{"subject": "main", "permissions": "r", "allow": ["/etc/*"]}]}'
    stops 125 '"paths" cannot be enforced' --policy policy.json ./main open main
}

on_each_target check
