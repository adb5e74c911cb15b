#!/bin/bash
# An import of a variable is judged when it is bound, before any code runs, and any one of r, w and
# x grants it. It may be thread-local, the C library's or the program's.
source "$(dirname "$0")/../lib.sh"

source "$HERE/acl.sh"

check_import() {
    local permissions
    restrict_one
    expect_violation "accessing $1 from libone.so" ./main
    [[ ! -s violation.out ]] || fail "the program started"
    cloison run --audit --policy policy.json ./main >audit.out 2>audit.err
    grep -q reached audit.out
    [[ $(grep -c "policy forbids accessing $1" audit.err) == 1 ]] || fail "$(cat audit.err)"
    for permissions in r w x; do
        policy "{\"acls\": [$(grant libone.so $permissions "$1")]}"
        expect_allowed ./main
    done
}
sources=data ways='lazy fixed hardened' compile_with=-DVARIABLE=two_number \
    each_way check_import two_number
for variable in two_local main_number stderr; do
    sources=data ways=lazy compile_with=-DVARIABLE=$variable each_way check_import $variable
done
