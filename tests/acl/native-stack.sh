#!/bin/bash
# Compartments with native_stack run on the thread's own stack, and calls between them still cross.
source "$(dirname "$0")/../lib.sh"

source "$HERE/acl.sh"

sources=groups build_way lazy
policy '{"compartments": {"main": {"libraries": ["main"], "native_stack": true},
                          "one": {"libraries": ["libone.so"], "native_stack": true}}}'
expect_output 'shared apart' cloison run --policy policy.json ./main
expect_output 'shared apart' cloison run --policy policy.json --stats stats.json ./main
check_crossings stats.json main-one=2 one-two=1 two-main=1 main-two=1
