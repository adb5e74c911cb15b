#!/bin/bash
# sigaction, signal and the bare system call report the program's own handlers, flags and masks,
# never Cloison's, and each flag has its effect.
source "$(dirname "$0")/../lib.sh"

ways=$FEW_WAYS check_each_way main-one=5..
