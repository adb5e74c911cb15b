#!/bin/bash
# A violation's report has the stack across compartments, with functions, files and lines.
source "$(dirname "$0")/../lib.sh"

source "$HERE/reports.sh"

echo '{"acls": [{"subject": "*two*", "permissions": "x", "symbols": ["@memory", "__cxa_finalize"]}]}' >acl.json
echo '{"syscalls": [{"subject": "*two*", "allow": ["read"]}]}' >syscalls.json
CHAIN=(middle one_outer main)

check_stacks() {
    local policy
    for policy in acl syscalls; do
        stops cloison run --policy ../$policy.json ./main
        expect_stack inlined two_forbidden "${CHAIN[@]}"
    done
    [[ $way != split ]] || grep -q ' one_outer at .* (main+0x[0-9a-f]* in main:one)$' failure.err
    [[ $way == lazy ]] || return 0

    stops cloison run --policy ../acl.json ./main thread
    expect_stack inlined two_forbidden middle in_thread
    for stack in same alternate; do
        stops cloison run --policy ../acl.json ./main $stack signal
        expect_stack inlined two_forbidden middle in_handler interrupt one_outer main
    done
    cloison run --policy ../acl.json --audit ./main 2>failure.err
    expect_stack inlined two_forbidden "${CHAIN[@]}"

    # Making the stack takes time, in which no other thread may end the process differently.
    stops cloison run --policy ../acl.json ./main race
    grep -q 'chain of calls' failure.err
}
ways='lazy clang split' each_way check_stacks
