#!/bin/bash
# An exception that nothing catches, or that meets noexcept, ends the program with the native
# message.
source "$(dirname "$0")/../lib.sh"

check_terminations() {
    ends_with=134 arguments=uncaught check_program main-one=1 one-two=1 two-main=1
    ends_with=134 arguments=noexcept check_program main-one=2 one-two=2 two-main=2
    grep -q "what():  it failed" cloison.err || fail "the exception is not described"
}
ways=$FEW_WAYS each_way check_terminations
