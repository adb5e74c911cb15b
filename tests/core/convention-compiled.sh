#!/bin/bash
# Calls by the other conventions that compilers know keep their arguments, their results and what
# their callers hold in registers, also through a library that only hands the call on.
source "$(dirname "$0")/../lib.sh"

ways='fixed hardened clang' link_with=-Wl,-z,now check_each_way main-one one-two
ways=clang compile_with=-O0 check_each_way main-one one-two
if has cpu avx; then
    ways=clang compile_with=-mavx check_each_way main-one one-two
fi
