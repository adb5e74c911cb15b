#!/bin/bash
# A filtered compartment makes only its listed system calls, by whatever route, and only through the
# C library unless its rule says "direct". Other compartments are not held to its list.
source "$(dirname "$0")/../lib.sh"
source "$HERE/acl.sh"
need syscall-dispatch

# allow EXTRA SYSCALL...: libone may start threads and processes, and make these calls.
allow() {
    jq -n --argjson extra "$1" '{syscalls: [("libone.so", "one") | {subject: ., allow: ([
        "clone*", "rt_sig*", "m*map", "mprotect", "madvise", "futex", "wait4", "exit_group", "set_robust_list",
        "brk", "getrandom", "get?id", "tgkill"] + $ARGS.positional)} + $extra]}' --args "${@:2}" >policy.json
}

stopped() {
    expect_violation "$1 from $ONE" ./main "$2"
    ! compgen -G 'reached*' || fail "the call was made by the route $2"
}

passes() {
    cloison run --policy policy.json "${@:2}" -- ./main "$1"
    rmdir reached* || fail "the call was not made by the route $1"
}

check_routes() {
    local route
    for route in wrapper tail tail-again by-number thread libc-thread handler blocked fork; do
        allow {}
        stopped 'the system call mkdir' $route
        allow {} 'mkdir*'
        passes $route
    done
    stopped 'the direct system call mkdir' direct
    passes direct --audit
    allow '{"direct": true}'
    stopped 'the direct system call mkdir' direct
    allow '{"direct": true}' mkdir
    passes direct
}
ways='lazy no-plt split' each_way check_routes
