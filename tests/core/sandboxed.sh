#!/bin/bash
# A program that forbids itself new files, by seccomp or by a size limit, still starts
# compartmentalized programs and opens libraries that Cloison has not seen.
source "$(dirname "$0")/../lib.sh"

need seccomp
build_way lazy
for sandbox in seccomp size-limit; do
    CLOISON_CACHE=$PWD/cache-$sandbox cloison run ./main $sandbox | cat >out
    [[ $(<out) == 'separate separate' ]] || fail "in a $sandbox sandbox: $(cat out)"
done
