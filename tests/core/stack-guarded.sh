#!/bin/bash
# No run of accessible pages leads from one compartment's stack to another's.
source "$(dirname "$0")/../lib.sh"

set_stack_limit 2048
ways=$FEW_WAYS check_each_way main-one=2 main-two=2
