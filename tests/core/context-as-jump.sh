#!/bin/bash
# setcontext jumps back over open crossings to a getcontext, restores the signal mask, and accepts a
# copy of the context.
source "$(dirname "$0")/../lib.sh"

check_each_way main-one=10002 one-two=10000 two-main=10000 main-two=2
