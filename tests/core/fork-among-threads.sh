#!/bin/bash
# A child can cross, start a thread and set a handler, whatever the parent's other threads were
# doing at the fork.
source "$(dirname "$0")/../lib.sh"

ways=$FEW_WAYS check_each_way main-one one-two two-main
