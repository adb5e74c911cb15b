#!/bin/bash
# A thread that an unconfined library starts, and a destructor of the C library's, gain no rights for whoever asked for them.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_routes() {
    local route
    protect one confined
    for route in key c11-key exit thread std-thread; do
        allowed $route own
        stopped 'writing the heap of main from one' $route main
    done
    for route in other-key other-exit on-exit; do
        stopped "one to hand (pipe|clock_gettime) to .*: it would run with another's rights" $route main
    done
    allowed plain-exit own

    allowed many-keys own
    protect one private
    allowed many-keys own

    protect two private
    allowed key own
    stopped 'writing the heap of two from libone.so' key two
}
ways='lazy clang' each_way check_routes
