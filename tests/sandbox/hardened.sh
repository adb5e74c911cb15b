#!/bin/bash
# Each mode works, and protects, under the hardening of a systemd unit: no page becomes executable,
# the system calls are those of @system-service, nothing can be written, and the cache is noexec.
source "$(dirname "$0")/../lib.sh"

source "$HERE/sandbox.sh"

ABORTED=134
build_way lazy
mkdir other && cp libplugin.so other
build_unit
export CLOISON_CACHE=$SCRATCH/own-cache

rules=(mdwe-filter)
! has mdwe || rules+=(mdwe)
for rule in "${rules[@]}"; do
    # Either way to map changed code will do.
    for lacking in kill=memfd_create fail=mremap; do
        expect_output ok "$UNIT" "$rule" $lacking -- cloison run --heap quarantine ./main
    done
    expect_refusal 125 'cannot be mapped: a seccomp filter, MemoryDenyWriteExecute= or' \
        "$UNIT" "$rule" 'fail=memfd_create pwrite64' -- cloison run --heap quarantine ./main
done

harden "$CLOISON_CACHE"
for mode in "${MODES[@]}"; do
    use_mode "$mode" libone.so
    # shellcheck disable=SC2086 # A list of options.
    expect_output ok "${hardened[@]}" cloison run $run_with ./main
    # shellcheck disable=SC2086 # A list of options.
    [[ $mode == default ]] ||
        expect_status $ABORTED '^cloison: .*double free' "${hardened[@]}" cloison run $run_with ./main twice
done
expect_output ok "${hardened[@]}" env -u CLOISON_CACHE cloison run ./main
