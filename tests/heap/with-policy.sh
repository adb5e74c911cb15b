#!/bin/bash
# The heap's own system calls and signals are not held against a compartment with a list of its own.
source "$(dirname "$0")/../lib.sh"

source "$HERE/heap.sh"
source "$ROOT/tests/acl/acl.sh"
need syscall-dispatch

export CLOISON_HEAP_COLORS=2048
build stats
build blocked-calls
echo '{"syscalls": [{"subject": "stats", "allow": ["exit_group"], "optional": true},
    {"subject": "blocked-calls", "allow": ["*"], "direct": true, "optional": true}]}' >policy.json
expect_output '' colored --policy policy.json ./stats 100 5000
expect_output ok quarantine --policy policy.json ./blocked-calls
