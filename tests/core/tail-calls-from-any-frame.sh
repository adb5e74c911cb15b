#!/bin/bash
# Tail calls take constant space whatever the size and alignment of the first caller's frame, which
# they carry along; also where rules have each call checked.
source "$(dirname "$0")/../lib.sh"

check() {
    check_program main-one one-two two-one
    [[ -z ${CONFINE_LIBRARIES:-} ]] || return 0
    echo '{"acls": [{"subject": "lib*", "permissions": "x", "symbols": ["*"]}],
           "syscalls": [{"subject": "lib*", "allow": ["write"]}]}' >rules.json
    run_with='--policy rules.json' check_program main-one one-two two-one
}
ways=lazy each_way check
