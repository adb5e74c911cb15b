#!/bin/bash
# A vfork child that resets signal handlers and masks, as shells and Python do, does not change its
# parent's.
source "$(dirname "$0")/../lib.sh"

ways=$FEW_WAYS check_each_way main-one=1
