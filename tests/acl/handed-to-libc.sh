#!/bin/bash
# A denied function cannot be run by giving it to the C library to call. Putting back another
# compartment's signal handler needs no grant.
source "$(dirname "$0")/../lib.sh"
source "$HERE/acl.sh"
check_routes() {
    local route libc=('pthread_*' __cxa_atexit sigaction)
    for route in thread once exit signal; do
        restrict_one "${libc[@]}"
        expect_violation "executing two_secret from $ONE" ./main $route
        restrict_one "${libc[@]}" two_secret
        expect_allowed ./main $route
    done
    expect_allowed ./main restore
}
ways='lazy fixed' each_way check_routes
