#!/bin/bash
# A handler on an alternate stack catches an overflow of any compartment's stack, calls the C
# library, and jumps back to go on.
source "$(dirname "$0")/../lib.sh"

set_stack_limit 1024
ways=$FEW_WAYS check_each_way main-one one-two two-main main-two=8 one-main=0..
