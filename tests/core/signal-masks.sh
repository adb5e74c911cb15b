#!/bin/bash
# Blocked signals wait, queued ones arrive in order with their values, handlers nest, and sigsuspend
# and sigwait work from inside libraries. A mask reads back as it was set.
source "$(dirname "$0")/../lib.sh"

ways=$FEW_WAYS check_each_way main-one=11 one-two=11 two-main=11
