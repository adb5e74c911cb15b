#!/bin/bash
# Without clang, make leaves the CHERI targets out, says so, and builds the rest.
source "$(dirname "$0")/../lib.sh"

unset MAKEFLAGS
make -C "$ROOT" -n BUILD="$PWD/build" CLANG=absent-clang >plan
grep -q 'left out the CHERI loader and demo for morello riscv' plan || fail "it does not say so"
grep -q 'bin/cloison ' plan || fail "it does not build the rest"
! grep -E '^absent-clang|toolchain/link' plan || fail "it still needs clang"
