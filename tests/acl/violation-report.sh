#!/bin/bash
# A violation names the symbol and the chain of compartments, and ends the process even if it blocks
# or handles SIGABRT. The counts are still written.
source "$(dirname "$0")/../lib.sh"

source "$HERE/acl.sh"

sources=routes build_way lazy
restrict_one
expect_violation 'executing two_(secret|alias) from libone.so' ./main shield call
grep -q libtwo.so failure.err || fail "the callee is not named"
grep -qw main failure.err || fail "the chain does not reach the program"
! grep -v '^cloison: ' failure.err | grep -v Aborted || fail "a line does not start with the name"
check_crossings stats.json main-one=1
