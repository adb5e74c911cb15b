#!/bin/bash
# A signal makes a library's system call fail with EINTR, or restart if the handler has SA_RESTART.
source "$(dirname "$0")/../lib.sh"

ways=$FEW_WAYS check_each_way main-one=2 main-two one-main=0.. two-main=0..
