#!/bin/bash
# Arguments and results in 256-bit and 512-bit registers arrive whole, also on the first crossing,
# which makes a stack.
source "$(dirname "$0")/../lib.sh"

need cpu avx
ways=$FEW_WAYS compile_with=-mavx check_each_way main-one=4
if grep -qw avx512f /proc/cpuinfo; then
    ways=lazy compile_with=-mavx512f check_each_way main-one=4
fi
