#!/bin/bash
# A program that raises its own stack limit, as compilers do, or starts with none, gets the depth in
# every compartment.
source "$(dirname "$0")/../lib.sh"

need stack-limit unlimited
build_way lazy
for limit in 2048 unlimited; do
    (set_stack_limit $limit && check_program main-one=2 main-two=1)
done
