#!/bin/bash
# Each compartment's stack is as deep as the native one: the limit on the first thread, the size
# that was asked for on the others.
source "$(dirname "$0")/../lib.sh"

check_limits() {
    local limit
    for limit in 1024 32768; do
        (set_stack_limit $limit && arguments=$limit check_program main-one=4 main-two=4)
    done
}
ways="lazy split" each_way check_limits
