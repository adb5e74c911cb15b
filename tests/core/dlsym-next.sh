#!/bin/bash
# RTLD_NEXT starts after the true caller: the library for a plain call, and its own caller for a
# tail call.
source "$(dirname "$0")/../lib.sh"

ways=$SEPARATE_WAYS check_each_way main-one=5 main-two=2 one-two=1 main-libc
