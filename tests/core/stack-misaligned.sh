#!/bin/bash
# A crossing works from a stack that is not aligned to 16 bytes, also the first, which makes a
# stack.
source "$(dirname "$0")/../lib.sh"

ways=$FEW_WAYS check_each_way main-one=4
