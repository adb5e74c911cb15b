#!/bin/bash
# What a sandbox or a limit forbids is blamed on that, and not on a lack of memory.
source "$(dirname "$0")/../lib.sh"

source "$HERE/sandbox.sh"

build_way lazy
build_unit
unprivileged=()
((EUID != 0)) || unprivileged=(setpriv --bounding-set=-ipc_lock --inh-caps=-ipc_lock)
(ulimit -l 64 && expect_refusal 125 'cannot make a stack .* raise ulimit -l' "${unprivileged[@]}" cloison run ./main)

CLOISON_CACHE=$PWD/cold expect_refusal 125 'helper: The .* seccomp filter forbids it' \
    cloison run "$UNIT" kill=wait4 -- echo ran
# The helper can do without the cache.
CLOISON_CACHE=$PWD/cold expect_output ran "$UNIT" kill=mkdir -- cloison run echo ran

use_mode confined libone.so
# shellcheck disable=SC2086 # A list of options.
expect_refusal 125 'a seccomp filter forbids pkey_alloc; add @pkey' \
    "$UNIT" "only=$SYSTEM_SERVICE" -- cloison run $run_with true
