#!/bin/bash
# A callback needs a grant like any other call, also in a stripped program. A restricted library's
# constructor and signal handler can be entered, and are restricted themselves.
source "$(dirname "$0")/../lib.sh"

source "$HERE/acl.sh"

check_callbacks() {
    restrict_one raise 'signal' '*_signal'
    expect_allowed ./main none
    expect_violation "executing .* from $ONE" ./main callback
    expect_violation "executing two_add from $ONE" ./main handler
    EARLY=yes expect_violation "executing two_add from $ONE" ./main none
    policy '{"acls": [{"subject": "libone.so", "permissions": "x", "compartments": ["main"],
                       "symbols": ["*signal"]}]}'
    expect_allowed ./main callback
}
ways='lazy fixed hardened' link_with=-s each_way check_callbacks
