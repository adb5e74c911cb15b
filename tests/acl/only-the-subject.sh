#!/bin/bash
# A rule restricts only its subject, and only when it calls: others may use the function, before or
# after, and it may import what it never uses.
source "$(dirname "$0")/../lib.sh"

source "$HERE/acl.sh"

check_subjects() {
    restrict_one
    expect_allowed ./main main unused main
    expect_status 134 "policy forbids executing two_(secret|alias) from $ONE" \
        cloison run --policy policy.json ./main main given >out
    [[ $(<out) == reached ]] || fail "not exactly the program's call was let through: $(cat out)"
}
sources=routes each_way check_subjects
