#!/bin/bash
# Assembly may pass arguments and results in any register, on the stack and in the flags, keep any
# register across a call, and pop its arguments; by a call or a tail call, with stack arguments or without.
source "$(dirname "$0")/../lib.sh"

ways='hardened clang split' link_with=-Wl,-z,now check_each_way main-one one-two
if has cpu avx; then
    ways=hardened compile_with=-mavx check_each_way main-one one-two
fi
