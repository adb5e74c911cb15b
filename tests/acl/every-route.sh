#!/bin/bash
# A denied function stops the program on every route: a call, a tail call, an alias, its address, a
# table, dlsym, a pointer from the caller, and another thread. One grant opens them all.
source "$(dirname "$0")/../lib.sh"

source "$HERE/acl.sh"

routes=(call tail alias address table dlsym given thread)
check_routes() {
    local route
    restrict_one dlsym
    for route in "${routes[@]}"; do
        expect_violation "executing two_(secret|alias) from $ONE" ./main "$route"
    done
    restrict_one dlsym two_secret
    expect_allowed ./main "${routes[@]}"
}
sources=routes link_with=-rdynamic each_way check_routes
