#!/bin/bash
# With a confined or private side, the registers that AVX-512 adds carry no data either.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"
need cpu avx512bw

check() {
    local property route
    for property in confined private; do
        protect one $property
        amend '.compartments["libtwo.so"] = {deputy: true}'
        allowed leaf
        allowed undefined
        for route in peek peek_after_tail_call leave leave_in_mask leave_by_jump; do
            reaches_unguarded $route
            expect_output cleared guarded $route
        done
        for route in argument mask_argument result mask_result; do
            stopped "calling one_$route in one from main: .* System V" $route
        done
    done
    # The others' calls are not affected.
    protect two private
    for route in peek leave argument mask_result; do
        allowed $route
    done
}
ways=hardened each_way check
