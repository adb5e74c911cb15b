#!/bin/bash
# A thread's compartment stacks are released however it ends.
source "$(dirname "$0")/../lib.sh"

ways=$FEW_WAYS check_each_way main-one one-two two-main
