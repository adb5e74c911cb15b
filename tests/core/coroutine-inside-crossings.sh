#!/bin/bash
# Coroutines that switch stacks by themselves can do so in a callback, so that crossings end in
# another order than they began.
source "$(dirname "$0")/../lib.sh"

sources=coroutine-own-switch arguments=in-callback \
    check_each_way main-one=3002 one-two=3001 two-main=3001 one-main=1 main-two=3000
