#!/bin/bash
# An exception passes through every kind of crossing: one with stack arguments, a tail call, a
# callback of the C library, and a call into the C++ library. Doing so thousands of times leaves
# nothing behind.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=2002 one-two=1000 main-two=2 libc-main=2000.. main-stdc++
