#!/bin/bash
# An unwinder reads the Trusted Stack frame by frame, and finds each caller's return address, stack
# pointer and registers. Without Cloison the calls give zero.
source "$(dirname "$0")/../lib.sh"

source "$HERE/api.sh"

sources=trusted-stack link_with+=' -rdynamic' run_with="--policy $GRANT" arguments=read \
    check_each_way main-one=4 one-two=1 two-main=1 main-two=2
