#!/bin/bash
# Coroutines that start by swapcontext and then switch by siglongjmp, as QEMU's do, each keep their
# open crossings.
source "$(dirname "$0")/../lib.sh"

# The fortified jump forbids this natively.
ways="lazy fixed clang split" check_each_way main-one=3003 one-two=3001 two-main=3001 main-two=2
