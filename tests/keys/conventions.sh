#!/bin/bash
# With a confined or private side, no register carries data that System V does not pass. A call by
# another convention works if it can do so, and is refused by name if it cannot.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check() {
    local property route
    for property in confined private; do
        protect one $property
        allowed leaf
        allowed saving
        for route in peek leave jump switch; do
            reaches_unguarded $route
            expect_output cleared guarded $route
        done
        for route in argument result again saved_result vector_saving; do
            stopped "calling one_$route in one from main: .* System V" $route
        done
        UNDER_CLOISON=yes run_with=--audit guarded result >audited.out 2>audited.err
        grep -q reached audited.out || fail "--audit does not let the call pass"
    done
    # The others' calls are not affected.
    protect two private
    for route in argument result saved_result vector_saving; do
        allowed $route
    done
}
ways=hardened each_way check
