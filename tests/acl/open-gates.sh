#!/bin/bash
# An ACL holds for the functions that run in their caller, even after a switch of stacks.
source "$(dirname "$0")/../lib.sh"

source "$HERE/acl.sh"

check_routes() {
    restrict_one strtoul
    expect_violation "executing strtod from $ONE" ./main light
    expect_violation "executing getppid from $ONE" ./main switch
    restrict_one strtoul strtod getppid
    expect_allowed ./main light
    expect_allowed ./main switch
}
ways='lazy no-plt' each_way check_routes
